import { readFileSync } from "node:fs";
import protobuf from "protobufjs";
import { code, page, table } from "./markdown.js";

export function callsPage() {
  const proto = readFileSync("proto/zerogym/v1/gym.proto", "utf8");
  const { root } = protobuf.parse(proto, { keepCase: true, alternateCommentMode: true });
  const fieldsOf = (type) => Object.keys(root.lookupType(type).fields).map(code).join(", ");
  return page(
    "# Calls",
    "[gym.proto](../../../proto/zerogym/v1/gym.proto) documents each field, and [the protocol](../protocol.md) gives the rules.",
    table(
      ["Call", "Does", "Takes", "Gives"],
      root
        .lookupService("Gym")
        .methodsArray.map(({ name, comment, requestType, responseType }) => [
          code(name),
          comment?.replaceAll("\n", " "),
          fieldsOf(requestType),
          fieldsOf(responseType),
        ]),
    ),
  );
}
