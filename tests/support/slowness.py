def during_the_next_embedding(world, event=None):
    """That embedding takes a minute by the world's clock, and `event` is awaited meanwhile."""
    model = world.services.embedder

    def slowed(method):
        async def embed(*arguments):
            del model.embed_queries, model.embed_documents
            if event:
                await event()
            world.clock.advance(minutes=1)
            return await method(*arguments)

        return embed

    model.embed_queries, model.embed_documents = slowed(model.embed_queries), slowed(model.embed_documents)
