import { connect } from "./client";
import { Changes, Memories, Remember } from "./operations";

const find = (selector: string) => document.querySelector<HTMLElement>(selector)!;

function complain(error: Error): void {
  find("#problem").textContent = error.message;
}

function onSubmit(selector: string, handle: (fields: Record<string, string>) => Promise<unknown>): void {
  const form = find(selector) as HTMLFormElement;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.inert) return;
    find("#problem").textContent = "";
    const fields = Object.fromEntries(new FormData(form)) as Record<string, string>;
    form.inert = true;
    await handle(fields).then(() => form.reset(), complain);
    form.inert = false;
    form.querySelector<HTMLElement>("[required]:invalid")?.focus();
  };
}

// One read at a time: Apollo gives a read the answer of a like one under way, and joins pages as they arrive.
let reads: Promise<unknown> = Promise.resolve();
const waiting = new Set<() => Promise<unknown>>();

function inTurn(read: () => Promise<unknown>): void {
  if (waiting.has(read)) return;
  waiting.add(read);
  reads = reads.then(() => (waiting.delete(read), read())).catch(complain);
}

async function show(url: string, key: string): Promise<void> {
  const client = connect(url, key, () => inTurn(readAgain));
  await client.query({ query: Memories });
  const list = client.watchQuery({ query: Memories });
  let after: string | null | undefined;
  const readAgain = () => list.refetch();
  const readMore = () => list.fetchMore({ variables: { after } });
  find("#more").onclick = () => inTurn(readMore);
  list.subscribe((result) => {
    if (result.error) complain(result.error);
    if (result.dataState !== "complete") return;
    const { edges, pageInfo, totalCount } = result.data.memories;
    const items = edges.map(({ node }) => Object.assign(document.createElement("li"), { textContent: node.content }));
    find("ul").replaceChildren(...items);
    find("#count").textContent = `${edges.length} of ${totalCount}`;
    find("#more").hidden = !pageInfo.hasNextPage;
    after = pageInfo.endCursor;
  });

  // Apollo's cache takes in an edited memory by its id. Any other event changes which memories the list has.
  client.subscribe({ query: Changes }).subscribe(({ data, error }) => {
    if (error) complain(error);
    else if (data?.memoryChanged.kind !== "updated") inTurn(readAgain);
  });

  onSubmit("#add", ({ content }) => client.mutate({ mutation: Remember, variables: { content } }));
}

onSubmit("#sign-in", async ({ url, key }) => {
  await show(url, key);
  find("#sign-in").hidden = true;
  find("main").hidden = false;
});
