import { render } from "preact";
import { App } from "./app.js";
import { watchServer } from "./session.js";

watchServer();
render(<App />, document.getElementById("app") as HTMLElement);
