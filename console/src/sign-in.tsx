// Asks for a key, and checks that it may read.

import { type ReactNode, useCallback, useEffect, useState } from "react";
import { createClient, detailsOf, messageOf } from "./api/client";
import { graphql } from "./generated";
import logo from "./logo.svg";
import { type Session, storedKey, storeKey } from "./session";
import { Form, TextField } from "./ui/form";
import { Loading, Notice } from "./ui/states";

export type Viewer = Omit<Session, "signOut">;

const viewerQuery = graphql(`
  query Viewer {
    viewer { name scopes }
  }
`);

async function viewerOf(key: string): Promise<Viewer> {
  if (!/^[ -~]+$/.test(key))
    throw new Error("That is not a key. Copy it again, with nothing around it.");
  const { data } = await createClient(key).query({ query: viewerQuery });
  if (data?.viewer.scopes.some((scope) => scope === "READ" || scope === "ADMIN"))
    return { ...data.viewer, key };
  throw new Error(
    "The console needs a key with the scope READ. Ask whoever has the admin key for one.",
  );
}

export function SignIn({
  notice,
  onSignIn,
}: {
  notice?: string;
  onSignIn(viewer: Viewer): void;
}): ReactNode {
  const [typed, setTyped] = useState("");
  const [problem, setProblem] = useState(notice);
  const [isResuming, setResuming] = useState(storedKey() !== null);
  const signIn = useCallback(
    async (key: string): Promise<void> => {
      try {
        onSignIn(await viewerOf(key));
        storeKey(key);
      } catch (error) {
        const isWrong = detailsOf(error)?.code === "UNAUTHENTICATED";
        if (isWrong) storeKey(null);
        setProblem(
          isWrong
            ? "That key is wrong or was revoked. Copy it again, or ask for a new one."
            : messageOf(error),
        );
        setResuming(false);
      }
    },
    [onSignIn],
  );
  useEffect(() => {
    const key = storedKey();
    if (key !== null) void signIn(key);
  }, [signIn]);

  return (
    <main className="sign-in">
      <div className="card stack">
        <h1 className="brand">
          <img src={logo} alt="" /> Espalier
        </h1>
        {isResuming ? (
          <Loading what="your session" />
        ) : (
          <Form onSubmit={() => signIn(typed.trim())}>
            <TextField
              label="Key"
              type="password"
              required
              value={typed}
              onChange={setTyped}
              hint="The server shows the admin key on its first start. Whoever has it can make others, under Keys."
            />
            {problem && <Notice tone="bad">{problem}</Notice>}
            <button type="submit" className="primary">
              Sign in
            </button>
          </Form>
        )}
      </div>
    </main>
  );
}
