"""An interactive shell on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import termios

from support import need, wait_for


class Terminal:
    def __init__(self, box, *shell):
        need(shell[0])
        self.fd, inner = pty.openpty()
        self.unread = b""
        box.start(
            *shell, "-i", env={"PS1": "prompt>", "TERM": "dumb"},
            stdin=inner, stdout=inner, stderr=inner,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(inner)
        self.expect("prompt>")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.fd)

    def type(self, text):
        os.write(self.fd, text.encode())

    def expect(self, text):
        """Waits for the text, and returns what came before it."""
        def arrived():
            if select.select([self.fd], [], [], 0)[0]:
                self.unread += os.read(self.fd, 4096)
            return text.encode() in self.unread

        wait_for(arrived, repr(text))
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode(errors="replace")
