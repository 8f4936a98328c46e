import { useRef, useState } from "preact/hooks";
import { hasToken, SERVER_URL } from "../session.js";

/** The shell itself says so when the variable is not set. */
const TOKEN_FLAG = `--token "\${ZEROGYM_TOKEN:?set it to the token of this server}"`;

/** A `zerogym` command for this server. `operand` may hold anything: it is quoted for the shell. */
export function commandLine(command: string, operand?: string): string {
  const words = ["zerogym", command, "--server", quoted(SERVER_URL)];
  if (hasToken()) words.push(TOKEN_FLAG);
  if (operand !== undefined) words.push(operand.startsWith("-") ? `-- ${quoted(operand)}` : quoted(operand));
  return words.join(" ");
}

function quoted(word: string): string {
  // A terminal would act on a pasted control character before the shell saw the quotes.
  const printable = word.replace(/\p{Cc}/gu, "?");
  return /^[\w./:-]+$/.test(printable) ? printable : `'${printable.replaceAll("'", "'\\''")}'`;
}

export function Command({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // The clipboard's API is missing on plain HTTP at any address but localhost.
      getSelection()?.selectAllChildren(code.current as HTMLElement);
      if (!document.execCommand("copy")) return;
    }
    setCopied(true);
    setTimeout(() => setCopied(false), 2000);
  };
  return (
    <div class="command">
      <code ref={code}>{text}</code>
      <button type="button" onClick={copy} aria-live="polite">
        {copied ? "Copied" : "Copy command"}
      </button>
    </div>
  );
}
