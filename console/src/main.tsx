import { createRoot } from "react-dom/client";
import { App } from "./app";
import { takeKeyFromAddress } from "./session";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/content.css";

takeKeyFromAddress();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
