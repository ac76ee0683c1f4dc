// Declares classes, writes and queries with Weaviate's TypeScript client, and prints the answers.
import weaviate from "weaviate-ts-client";

const [url, key] = process.argv.slice(2);
const client = weaviate.client({ scheme: "http", host: new URL(url).host, apiKey: new weaviate.ApiKey(key) });
const { schema, data, batch, graphql } = client;
const [id, tenant] = ["3f867e61-7900-4220-b2da-96973ae983e4", "ann"];

for (const [name, properties] of [
  ["Author", [{ name: "name", dataType: ["text"] }]],
  ["Book", [{ name: "title", dataType: ["text"] }, { name: "by", dataType: ["Author"] }]],
]) {
  await schema.classCreator().withClass({ class: name, properties, multiTenancyConfig: { enabled: true } }).do();
  await schema.tenantsCreator(name, [{ name: tenant }]).do();
}
await schema.propertyCreator().withClassName("Book").withProperty({ name: "pages", dataType: ["int"] }).do();

const author = await data.creator().withClassName("Author").withTenant(tenant).withProperties({ name: "Ursula" }).do();
const book = { class: "Book", tenant, id, properties: { title: "Whales at sea" } };
const stored = await batch.objectsBatcher().withObjects(book, { ...book, properties: { title: 1 } }).do();
await data.merger().withClassName("Book").withId(id).withTenant(tenant).withProperties({ pages: 300 }).do();
const by = data.referencePayloadBuilder().withClassName("Author").withId(author.id).payload();
await data.referenceCreator().withClassName("Book").withId(id).withTenant(tenant).withReferenceProperty("by").withReference(by).do();

const exists = (each) => data.checker().withClassName("Book").withId(each).withTenant(tenant).do();
const where = { path: ["by", "Author", "name"], operator: "ContainsAny", valueTextArray: ["ursula"] };
const answers = { batch: stored.map((each) => each.result.status), exists: [await exists(id), await exists(author.id)] };

const books = graphql.get().withClassName("Book").withTenant(tenant).withFields("title pages by { ... on Author { name } }");
answers.found = (await books.withWhere(where).withNearText({ concepts: ["whales"] }).do()).data.Get;
const deletion = await batch.objectsBatchDeleter().withClassName("Book").withTenant(tenant).withWhere(where).do();
answers.deleted = deletion.results.successful;
const count = graphql.aggregate().withClassName("Book").withTenant(tenant).withFields("meta { count }");
answers.left = (await count.do()).data.Aggregate;
await schema.deleteAll();
answers.classes = (await schema.getter().do()).classes;
console.log(JSON.stringify(answers));
