// Signs in, and then shows the page that the address names.

import { ApolloProvider } from "@apollo/client/react";
import { type ReactNode, useCallback, useEffect, useMemo, useState } from "react";
import { Route, Router, Switch } from "wouter";
import { idInPath, useHashPath } from "./address";
import { createClient } from "./api/client";
import { BlocksPage } from "./catalog/blocks-page";
import { CatalogPage } from "./catalog/catalog-page";
import { UploadPage } from "./catalog/upload-page";
import { KeysPage } from "./keys/keys-page";
import { ModelsPage } from "./models/models-page";
import { OverviewPage } from "./overview/overview-page";
import { PlacementPage } from "./placements/placement-page";
import { PlacementsPage } from "./placements/placements-page";
import { type Session, SessionContext, storeKey, takeKeyFromAddress } from "./session";
import { SetPage } from "./sets/set-page";
import { SetsPage } from "./sets/sets-page";
import { Shell } from "./shell";
import { SignIn, type Viewer } from "./sign-in";
import { TryPage } from "./try/try-page";
import { Page } from "./ui/page";
import { Empty } from "./ui/states";

export function App(): ReactNode {
  const [viewer, setViewer] = useState<Viewer>();
  const [farewell, setFarewell] = useState<string>();
  const signOut = useCallback((reason?: string): void => {
    storeKey(null);
    setFarewell(reason);
    setViewer(undefined);
  }, []);
  // A link that differs only after "#" does not load the page anew.
  const [linkCount, setLinkCount] = useState(0);
  useEffect(() => {
    const follow = (): void => {
      if (!takeKeyFromAddress()) return;
      setViewer(undefined);
      setFarewell(undefined);
      setLinkCount((count) => count + 1);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const client = useMemo(
    () =>
      viewer &&
      createClient(viewer.key, () => signOut("The key no longer works. Sign in with another.")),
    [viewer, signOut],
  );
  useEffect(() => () => client?.stop(), [client]);
  if (!viewer || !client) return <SignIn key={linkCount} notice={farewell} onSignIn={setViewer} />;
  const session: Session = { ...viewer, signOut: () => signOut() };
  return (
    <SessionContext value={session}>
      <ApolloProvider client={client}>
        <Router hook={useHashPath}>
          <Shell>
            <Switch>
              <Route path="/" component={OverviewPage} />
              <Route path="/try" component={TryPage} />
              <Route path="/sets" component={SetsPage} />
              <Route path="/new-set">{() => <SetPage key="" />}</Route>
              <Route path="/sets/:id">{({ id }) => <SetPage key={id} id={idInPath(id)} />}</Route>
              <Route path="/placements" component={PlacementsPage} />
              <Route path="/new-placement">{() => <PlacementPage key="" />}</Route>
              <Route path="/placements/:id">
                {({ id }) => <PlacementPage key={id} id={idInPath(id)} />}
              </Route>
              <Route path="/catalog" component={CatalogPage} />
              <Route path="/catalog/upload" component={UploadPage} />
              <Route path="/catalog/blocks" component={BlocksPage} />
              <Route path="/models" component={ModelsPage} />
              <Route path="/keys" component={KeysPage} />
              <Route>
                <Page title="No such page">
                  <Empty>Choose a page from the menu.</Empty>
                </Page>
              </Route>
            </Switch>
          </Shell>
        </Router>
      </ApolloProvider>
    </SessionContext>
  );
}
