from django.core.files.storage import FileSystemStorage, Storage


class RemoteStorage(Storage):
    """A storage with no local paths, like an object store."""

    def __init__(self, location):
        backend = FileSystemStorage(location)
        self._open, self._save = backend.open, backend.save
        self.delete, self.exists, self.listdir = backend.delete, backend.exists, backend.listdir
