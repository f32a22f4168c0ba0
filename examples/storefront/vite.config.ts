import { defineConfig } from "vite";
import { sessions } from "./sessions.js";

export default defineConfig({
  server: { host: "127.0.0.1" },
  plugins: [
    {
      name: "sessions",
      configureServer: ({ middlewares }) => void middlewares.use("/session", sessions(process.env)),
    },
  ],
});
