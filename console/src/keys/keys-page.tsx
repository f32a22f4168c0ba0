// Makes and revokes API keys.

import { useQuery } from "@apollo/client/react";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useChange, useIdempotencyKey } from "../api/use-change";
import { graphql } from "../generated";
import type { Scope } from "../generated/graphql";
import { useMay } from "../session";
import { ConfirmButton } from "../ui/confirm";
import { CopyButton } from "../ui/copy-button";
import { Dialog } from "../ui/dialog";
import { CheckField, Form, TextField } from "../ui/form";
import { moment } from "../ui/format";
import { Card, Page } from "../ui/page";
import { PagedTable, usePages } from "../ui/pager";
import { Chips } from "../ui/pickers";
import { Badge, Loaded, NeedsScope, Notice, Problems } from "../ui/states";

const keysQuery = graphql(`
  query Keys($after: String) {
    apiKeys(first: 20, after: $after) { pageInfo { ...Paging } nodes { id name scopes createdAt revokedAt } }
  }
`);
const creation = graphql(`
  mutation CreateKey($input: ApiKeyInput!, $idempotencyKey: String!) { result: createApiKey(input: $input, idempotencyKey: $idempotencyKey) { secret userErrors { message } } }
`);
const revocation = graphql(`
  mutation RevokeKey($id: ID!) { result: revokeApiKey(id: $id) { userErrors { message } } }
`);

const meanings: Record<Scope, string> = {
  RECOMMEND: "Recommendations, and the items in them.",
  RECORD_EVENTS: "Recording events, for any user.",
  ISSUE_TOKENS: "Making tokens for browsers.",
  READ: "Reading everything but keys. This console needs it.",
  WRITE_CATALOG: "Changing and deleting items.",
  WRITE_USERS: "Changing, merging and erasing users.",
  WRITE_CONSTRAINTS: "Ordinary sets, placements, and blocking an item.",
  WRITE_ENFORCED: "Enforced sets, and unblocking.",
  ADMIN: "Everything, also models and keys.",
};

export function KeysPage(): ReactNode {
  const [isCreating, setCreating] = useState(false);
  const isAdmin = useMay("ADMIN");
  return (
    <Page
      title="Keys"
      lead="Give each program and each person a key of their own, with only the scopes that they need."
      actions={
        isAdmin && (
          <button type="button" className="primary" onClick={() => setCreating(true)}>
            <Plus /> New key
          </button>
        )
      }
    >
      {isAdmin ? <KeyList /> : <NeedsScope scope="ADMIN" to="see keys" />}
      {isCreating && <NewKeyDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}

function KeyList(): ReactNode {
  const pages = usePages();
  const keys = useQuery(keysQuery, { variables: { after: pages.after } });
  const revoke = useChange(revocation);
  return (
    <Card title="All keys">
      <Loaded query={keys} what="the keys">
        {({ apiKeys }) => (
          <PagedTable
            label="Key list"
            columns={["Name", "Scopes", "Made", ""]}
            pages={pages}
            connection={apiKeys}
            empty="There is only the admin key. Choose New key to make one for your storefront."
          >
            {({ id, name, scopes, createdAt, revokedAt }) => (
              <tr key={id}>
                <th scope="row">{name}</th>
                <td>
                  <Chips choices={scopes.map((scope) => ({ id: scope }))} />
                </td>
                <td>{moment(createdAt)}</td>
                <td className="number">
                  {revokedAt ? (
                    <Badge>Revoked</Badge>
                  ) : (
                    <ConfirmButton
                      action="Revoke"
                      subject={name}
                      consequence="It stops working at once on every server, and so do the tokens that it made."
                      change={revoke}
                      onConfirm={() => revoke.run({ id })}
                    />
                  )}
                </td>
              </tr>
            )}
          </PagedTable>
        )}
      </Loaded>
    </Card>
  );
}

function NewKeyDialog({ onClose }: { onClose(): void }): ReactNode {
  const [name, setName] = useState("");
  const [scopes, setScopes] = useState<Scope[]>([]);
  const [secret, setSecret] = useState<string | null>();
  const [create, idempotencyKey] = [useChange(creation), useIdempotencyKey()];
  return (
    <Dialog title="New key" onClose={onClose}>
      {secret ? (
        <>
          <Notice tone="warn">Copy the key now. It is shown only this once.</Notice>
          <div className="fields">
            <TextField
              label="Secret"
              readOnly
              autoFocus
              value={secret}
              onChange={setSecret}
              onFocus={({ target }) => target.select()}
            />
            <CopyButton text={secret} />
          </div>
        </>
      ) : (
        <Form
          onSubmit={async () =>
            setSecret(
              (await create.run({ input: { name: name.trim(), scopes }, idempotencyKey }))?.secret,
            )
          }
        >
          <TextField
            label="Name"
            required
            readOnly={create.isRunning}
            hint="The history of sets and placements shows it."
            value={name}
            onChange={setName}
          />
          {(Object.entries(meanings) as [Scope, string][]).map(([scope, meaning]) => (
            <CheckField
              key={scope}
              label={scope}
              hint={meaning}
              value={scopes.includes(scope)}
              onChange={(isOn) =>
                setScopes(isOn ? [...scopes, scope] : scopes.filter((other) => other !== scope))
              }
            />
          ))}
          <Problems of={create} />
          <div className="row end">
            <button type="submit" className="primary" aria-busy={create.isRunning}>
              Make the key
            </button>
          </div>
        </Form>
      )}
    </Dialog>
  );
}
