"""Secrets and ConfigMaps as a container gets them: variables, and files behind a symbolic link."""

import base64
import shutil
import uuid


class Sources:
    """What the API server holds now."""

    def __init__(self, kube):
        self._data = {}
        for item in kube.get("secrets,configmaps")["items"]:
            decode = base64.b64decode if item["kind"] == "Secret" else str.encode
            data = {key: decode(value) for key, value in item.get("data", {}).items()}
            self._data[item["kind"], item["metadata"]["name"]] = data

    def environment(self, container):
        env = {}
        for source in container.get("envFrom", []):
            [(kind, reference)] = source.items()
            env |= {key: value.decode() for key, value in self._read(kind, reference).items()}
        for variable in container.get("env", []):
            if "valueFrom" in variable:
                [(kind, reference)] = variable["valueFrom"].items()
                env[variable["name"]] = self._read(kind, reference)[reference["key"]].decode()
            else:
                env[variable["name"]] = variable["value"]
        return env

    def files(self, volume):
        """None if the volume is not made of these."""
        if not volume.keys() & {"projected", "secret", "configMap"}:
            return None
        files = {}
        for source in volume.get("projected", {"sources": [volume]})["sources"]:
            kind = "secret" if "secret" in source else "configMap"
            data = self._read(kind, source[kind])
            items = source[kind].get("items")
            files |= {item["path"]: data[item["key"]] for item in items} if items else data
        return files

    def _read(self, kind, reference):
        key = (
            "Secret" if kind.startswith("secret") else "ConfigMap",
            reference.get("secretName") or reference["name"],
        )
        return self._data.get(key, {}) if reference.get("optional") else self._data[key]


def project(folder, files):
    """Each file is a link into `..data`, and an update swaps that one link, as the kubelet does."""
    link = folder / "..data"
    before = link.resolve() if link.exists() else None
    if before and files == {path.name: path.read_bytes() for path in before.iterdir()}:
        return
    version = folder / f"..{uuid.uuid4().hex}"
    version.mkdir(parents=True)
    for name, content in files.items():
        (version / name).write_bytes(content)
    (folder / "..data_tmp").symlink_to(version.name)
    (folder / "..data_tmp").replace(link)
    for name in files:
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")
    if before:
        shutil.rmtree(before)
