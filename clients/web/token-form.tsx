import { useEffect, useRef } from "preact/hooks";
import { Form } from "./parts/fields.js";
import { Failure } from "./parts/states.js";
import { enterToken } from "./session.js";

export function TokenForm({ wrongToken }: { wrongToken: boolean }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  return (
    <Form class="card gate" onSubmit={() => enterToken(input.current?.value.trim() ?? "")}>
      <h1>This server needs a token</h1>
      <p class="muted">
        It is the value of <code>--token</code> or <code>ZEROGYM_TOKEN</code>. The page keeps it until you
        close this tab.
      </p>
      <div class="field">
        <label for="token">Token</label>
        <input id="token" ref={input} type="password" autocomplete="off" required />
      </div>
      {wrongToken && <Failure message="That token is wrong." />}
      <button type="submit" class="primary">
        Connect
      </button>
    </Form>
  );
}
