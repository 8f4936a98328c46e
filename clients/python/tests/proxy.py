"""A TCP proxy on loopback that loses connections and replies on demand."""

import contextlib
import socket
import threading


class Proxy:
    def __init__(self, target):
        #: The address that new connections go to.
        self.target = target
        #: Set when bytes from the server have been dropped.
        self.dropped = threading.Event()
        self._dropping = None
        self._sockets = set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Ends every connection."""
        self._dropping = None
        for each in list(self._sockets):
            _shut(each)

    def lose_reply(self, marker=b""):
        """Ends the connections in place of the next reply that holds `marker`."""
        self.dropped.clear()
        self._dropping = ("cut", marker)

    def go_silent(self, marker=b""):
        """Swallows the next reply that holds `marker`, and all that follows on its connection."""
        self.dropped.clear()
        self._dropping = ("silence", marker)

    def close(self):
        _shut(self._listener)
        self._listener.close()
        self.cut()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, near):
        host, _, port = self.target.rpartition(":")
        with near, contextlib.suppress(OSError), socket.create_connection((host, int(port))) as far:
            for each in (near, far):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets |= {near, far}
            replies = threading.Thread(target=self._pump, args=(far, near, True), daemon=True)
            replies.start()
            self._pump(near, far, False)
            replies.join()
            self._sockets -= {near, far}

    def _pump(self, source, sink, from_server):
        silent = False
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                dropping = self._dropping
                if from_server and dropping and dropping[1] in data:
                    self._dropping, silent = None, True
                    self.dropped.set()
                    if dropping[0] == "cut":
                        break
                if not silent:
                    sink.sendall(data)
        _shut(source)
        _shut(sink)


def _shut(sock):
    with contextlib.suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
