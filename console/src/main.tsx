import { createRoot } from "react-dom/client";
import { App } from "./app";
import { takeKeyFromAddress } from "./session";
import { keepClicksOnButtons } from "./ui/clicks";
import { keepFocusOnPage } from "./ui/focus";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/content.css";

takeKeyFromAddress();
keepFocusOnPage();
keepClicksOnButtons();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
