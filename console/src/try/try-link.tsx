import type { ReactNode } from "react";
import { Link } from "wouter";
import { pathOfTrial, type Trial, useTrial } from "./trial";

/** To "Try it", with the same shopper and no other filter. */
export function TryLink({ children, ...own }: Partial<Trial> & { children: ReactNode }): ReactNode {
  const trial = { ...useTrial(), placement: "", sets: [], rule: "", models: [""], ...own };
  return (
    <Link href={pathOfTrial(trial)} className="button">
      {children}
    </Link>
  );
}
