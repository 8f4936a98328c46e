import { loadSync, type MessageTypeDefinition, type PackageDefinition } from "@grpc/proto-loader";
import { ReflectionService } from "@grpc/reflection";
import descriptor from "protobufjs/ext/descriptor/index.js";

/** The part of a FileDescriptorProto that is mended. */
interface FileDescriptor {
  readonly messageType: readonly {
    readonly field: readonly { readonly name: string; typeName: string }[];
    readonly nestedType: readonly { name: string; readonly options?: { readonly mapEntry?: boolean } }[];
  }[];
}

/** gRPC reflection over proto files, of which the first defines `message`. */
export function reflectionOf(paths: string[], message: string): ReflectionService {
  const loaded = loadSync(paths, { keepCase: true })[message] as MessageTypeDefinition<object, object>;
  const files = { ...loaded, fileDescriptorProtos: loaded.fileDescriptorProtos.map(withEntryNames) };
  return new ReflectionService({ files } satisfies PackageDefinition);
}

/** protobufjs leaves "Entry" off the type of a map's entries, and grpcurl refuses such a file. */
function withEntryNames(bytes: Buffer): Buffer {
  const file = descriptor.FileDescriptorProto.decode(bytes);
  for (const { field: fields, nestedType } of (file as unknown as FileDescriptor).messageType) {
    for (const entry of nestedType) {
      const field = fields.find(({ typeName }) => typeName === entry.name);
      if (!field || !entry.options?.mapEntry) continue;
      entry.name = `${field.name.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase())}Entry`;
      field.typeName = entry.name;
    }
  }
  return Buffer.from(descriptor.FileDescriptorProto.encode(file).finish());
}
