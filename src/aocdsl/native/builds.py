from ..errors import EngineError


class Builds:
    def __init__(self, *args, **kwargs):
        pass

    def cached_interface(self):
        return None

    def is_worth_it(self, is_large):
        return False

    def library(self):
        raise EngineError("the native engine is not built yet")

    def machine(self, job):
        self.library()
