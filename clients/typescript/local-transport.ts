import { GymError } from "../../envs/core/errors.js";
import type { CallName, FrameRequest, FrameResponse, RequestOf, ResponseOf } from "../../proto/calls.js";
import type { Transport } from "./link.js";

/** A gym in this process, as `openGym` gives it. */
export interface LocalGym {
  call<Name extends CallName>(name: Name, request: RequestOf<Name>): Promise<ResponseOf<Name>>;
}

/** Reaches a gym with no socket. Values are copied as the wire would, so neither side can change the other's. */
export function localTransport(gym: LocalGym): Transport {
  const copy = <T>(value: T): T => JSON.parse(JSON.stringify(value));
  const serve = async ({ id, ...call }: FrameRequest): Promise<FrameResponse> => {
    const [name, request] = Object.entries(call)[0] as [CallName, never];
    try {
      return copy({ id, [name]: await gym.call(name, request) });
    } catch (error) {
      return { id, error: GymError.from(error).toBody() };
    }
  };
  return {
    address: "this process",
    open: async ({ onResponses }) => ({
      send(requests): void {
        for (const request of copy(requests)) void serve(request).then((response) => onResponses([response]));
      },
      close(): void {},
    }),
  };
}
