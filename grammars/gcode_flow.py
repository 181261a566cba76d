"""The order in which gcode.lark obeys its lines: subroutines, loops and conditions.

Lines arrive one at a time, as they are parsed. One is kept only while a subroutine or a loop may come back to it.
"""

from gcode_formulas import Formula, Parameters

LOOP_ENDS = {"while": "endwhile", "do": "while", "repeat": "endrepeat"}
DEEPEST = 1000


class Line:
    """Words, and any text after them. In `o7 call [2]`, the label is `7`, the keyword is `call` and the word is 2."""

    def __init__(self, number: int, words: list[tuple[str, float | Formula]], text: str) -> None:
        self.number = number
        self.words = words
        self.text = text
        self.label = ""
        self.keyword = ""


class Frame:
    """A loop or a call that is under way."""

    def __init__(self, line: Line, after: int, rounds: float) -> None:
        self.line = line  # The one that opened it.
        self.after = after  # The index of the line after that.
        self.rounds = rounds  # How many are left, for `repeat` and M98.


class Program:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.lines: list[Line] = []
        self.cursor = 0  # The index of the next line to obey.
        self.lasting = 0  # So many of the lines stay for good, since subroutines are among them.
        self.entries: dict[str, int] = {}  # Where each subroutine's body starts.
        self.frames: list[Frame] = []
        self.is_waiting = False  # For the subroutine that the last frame calls, which may come later in the file.
        self.skipper: Line | None = None  # While lines are skipped, the one that began it.
        self.stops: list[str] = []  # The keywords that end the skipping, if they have its label.
        self.is_choosing = False  # Whether the last line was reached in search of a true condition.
        self.has_given_up = False

    def is_idle(self) -> bool:
        """Whether a new line can be obeyed at once, and forgotten."""
        return not self.frames and self.skipper is None

    def add(self, line: Line) -> None:
        self.lines.append(line)
        if line.keyword == "sub" or (line.label and not line.keyword and self.is_waiting):
            self.entries[line.label] = len(self.lines)
        if line.keyword == "endsub":
            self.lasting = len(self.lines)
        if self.is_waiting:
            self.enter()

    def next_line(self) -> Line | None:
        """The line to obey, unless more of the file must be read first."""
        while self.cursor < len(self.lines) and not self.is_waiting:
            line = self.lines[self.cursor]
            self.cursor += 1
            if self.skipper is None:
                if line.keyword and self.has_given_up:
                    continue
                return line
            if line.label == self.skipper.label and line.keyword in self.stops:
                skipper, self.skipper = self.skipper, None
                if skipper.keyword in ("if", "elseif", "continue"):  # The others skip this line too.
                    return line
        if self.is_idle():
            del self.lines[self.lasting :]
            self.cursor = self.lasting
        return None

    def steer(self, line: Line, numbers: list[float]) -> bool:
        """Obey a line that has a keyword. The answer is whether it fits what is open."""
        keyword, first = line.keyword, numbers[0] if numbers else 0.0
        was_choosing, self.is_choosing = self.is_choosing, False
        if keyword == "if" or (keyword == "elseif" and was_choosing):
            if first == 0:
                self.is_choosing = True
                self.skip(line, ["elseif", "else", "endif"])
        elif keyword in ("elseif", "else", "endif"):
            if keyword != "endif" and not was_choosing:
                self.skip(line, ["endif"])
        elif keyword == "sub":
            self.skip(line, ["endsub"])
        elif keyword == "call":
            self.parameters.enter(numbers)
            return self.call(line, 1.0)
        elif keyword in ("return", "endsub"):
            self.parameters.globals["<_value>"] = first
            self.parameters.globals["<_value_returned>"] = float(len(numbers))
            while self.frames and self.frames[-1].line.keyword in LOOP_ENDS:
                self.frames.pop()
            return self.leave()
        elif keyword in LOOP_ENDS and not (keyword == "while" and self.is_in_do(line.label)):
            if keyword == "do" or (first != 0 if keyword == "while" else first >= 1):
                self.frames.append(Frame(line, self.cursor, first))
            else:
                self.skip(line, [LOOP_ENDS[keyword]])
        else:
            return self.unwind(line.label) and self.end_round(line, first)
        return True

    def skip(self, line: Line, stops: list[str]) -> None:
        self.skipper, self.stops = line, stops

    def is_in_do(self, label: str) -> bool:
        return bool(self.frames) and self.frames[-1].line.keyword == "do" and self.frames[-1].line.label == label

    def unwind(self, label: str) -> bool:
        """Close the loops that are inside the frame with this label, if there is such a frame."""
        while self.frames and self.frames[-1].line.label != label and self.frames[-1].line.keyword in LOOP_ENDS:
            self.frames.pop()
        return bool(self.frames) and self.frames[-1].line.label == label

    def end_round(self, line: Line, condition: float) -> bool:
        frame = self.frames[-1]
        end = LOOP_ENDS.get(frame.line.keyword, "")
        if not end or line.keyword not in (end, "break", "continue"):
            return False
        if line.keyword != end:
            self.skip(line, [end])
        elif (end == "while" and condition != 0) or (end == "endrepeat" and frame.rounds >= 2):
            frame.rounds -= 1
            self.cursor = frame.after
            return True
        elif end == "endwhile":
            self.cursor = frame.after - 1  # The condition is tested again.
        if line.keyword != "continue":
            self.frames.pop()
        return True

    def call(self, line: Line, rounds: float) -> bool:
        if not self.has_given_up:
            self.frames.append(Frame(line, self.cursor, rounds))
            self.enter()
        return len(self.frames) <= DEEPEST

    def enter(self) -> None:
        label = self.frames[-1].line.label
        self.is_waiting = label not in self.entries
        self.cursor = self.entries.get(label, self.cursor)

    def leave(self) -> bool:
        """End one round of the call that is the last frame, if it is one."""
        if not self.frames or self.frames[-1].line.keyword in LOOP_ENDS:
            return False
        frame = self.frames[-1]
        frame.rounds -= 1
        if frame.rounds >= 1:
            self.enter()
            return True
        if frame.line.keyword == "call":  # M98 shares its caller's parameters.
            self.parameters.leave()
        self.frames.pop()
        self.cursor = frame.after
        return True

    def give_up(self) -> None:
        """The order of the lines can no longer be known, so from here on each is obeyed once."""
        self.frames.clear()
        self.is_waiting, self.has_given_up = False, True

    def unfinished(self) -> Line | None:
        """At the end of the file, the line that opened what is still open."""
        if self.skipper is None and self.frames:
            return self.frames[-1].line
        return self.skipper
