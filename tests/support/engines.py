from support.firestore import new_project


def engine_settings(request):
    """The settings for empty stores of the kind that `--engine` names."""
    if request.config.getoption("--engine") != "scaled":
        return {}
    server = request.getfixturevalue("weaviate")
    request.getfixturevalue("firestore")
    server.wipe()
    return {"weaviate_url": server.url, "weaviate_grpc_url": server.grpc_url, "firestore_project": new_project()}
