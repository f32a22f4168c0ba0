// What commands print. A message is escaped in a pipe too, which often ends at a terminal.

import { format } from "node:util";
import type { Command } from "commander";
import { Document, Scalar, visit } from "yaml";
import { printable, printableLines } from "../printable.js";

/** Each argument is one line, whatever it holds. */
export function print(...lines: string[]): void {
  console.log(lines.map(printable).join("\n"));
}

/** The same, on standard error. */
export function printError(...lines: string[]): void {
  console.error(lines.map(printable).join("\n"));
}

export function figure(count: number): string {
  return count.toLocaleString("en-US");
}

export function some(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** YAML that is safe for a terminal, and that still parses to the same value. */
export function printableYaml(value: unknown): string {
  const document = new Document(value);
  visit(document, {
    Scalar(_, node): void {
      // Only double quotes know escapes. A line break needs none, since YAML indents what follows it.
      if (typeof node.value === "string" && printableLines(node.value) !== node.value)
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  // The library's own way of folding a quoted text changes a line that holds only a space.
  return printableLines(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}

/** Escapes whatever goes around `print`: JSON, a stack trace, and the messages of libraries. */
export function guardTerminal(program: Command): void {
  for (const name of ["log", "info", "warn", "error", "debug"] as const) {
    const write = console[name];
    console[name] = (...parts: unknown[]): void => write(printableLines(format(...parts)));
  }
  const commands = [program];
  for (const command of commands) {
    command.configureOutput({ outputError: (text, write) => write(printableLines(text)) });
    commands.push(...command.commands);
  }
}
