"""Making native runs use specialised code from their start, which they would otherwise do only if they lasted."""

import os
from uuid import uuid4

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler import translate
from aocdsl.compiler.specialise.profile import BlockCalls
from aocdsl.native.machine import NativeMachine
from aocdsl.native.profiler import LONGEST_COMPILE_SECONDS, Profiler
from aocdsl.native.toolchain import compilers
from aocdsl.native.toolchain.compilation import Compilation
from aocdsl.native.toolchain.request import BuildRequest, Specialisation


def outcome(language, program, engine="native", **options):
    """The results or the error, and the output."""
    written = []
    try:
        answer = dict(language.run(program, engine=engine, on_output=written.append, **options).results)
    except aocdsl.Error as error:
        answer = error.message, error.line, error.column, error.context
    return answer, "".join(written)


def evenly(profile):
    """As if each Block that ran was as hot as any other."""
    return profile._replace(blocks={node: BlockCalls(1, calls.evaluator) for node, calls in profile.blocks.items()})


class Specialising:
    def __init__(self, monkeypatch):
        self.profile = None  # Of the latest run, so its Blocks are those that were left to general code.
        self._language, self._rounds, self._builds = None, [], []
        execute = NativeMachine.execute

        def execute_specialised(machine):
            machine.parse()
            profiler = machine.handle.profiler()
            profiler.count()
            for number, profile in enumerate(self._rounds):
                if number == len(self._builds):
                    self._builds.append(self._built(profile._replace(loops=profiler.profile().loops)))
                profiler.install(self._builds[number])
            try:
                execute(machine)
            finally:
                self.profile = profiler.profile()

        monkeypatch.setattr(Profiler, "poll", lambda _: None)
        monkeypatch.setattr(NativeMachine, "execute", execute_specialised)

    def use(self, language, *profiles):
        """Later runs, which must be of the same program, take up a library for each profile."""
        self._language, self._rounds, self._builds = loaded_of(language), profiles, []

    def _built(self, profile):
        source = Specialisation.of(translate.specialise(self._language.spec, profile))
        folder = os.environ["AOCDSL_CACHE_DIR"]
        request = BuildRequest(uuid4().hex, folder, 10 * LONGEST_COMPILE_SECONDS, compilers.find(), source, None)
        compilation = Compilation().submit(request)
        compilation.is_over.wait()
        return compilation.outcome
