"""Stands where a board's modem would. Usage: modem.py PORT SERVER_PORT

A UART is one endless connection, but llama.cpp closes its own after each streamed reply. So this
passes bytes on unchanged, and dials the server afresh whenever the board speaks after a reply.
"""

import select
import socket
import sys

port, server_port = map(int, sys.argv[1:])


def relay(board):
    server = None
    while True:
        readable, _, _ = select.select([board, server] if server else [board], [], [])
        if server in readable:
            reply, answered = server.recv(4096), True
            board.sendall(reply)
            if not reply:
                server = None
        elif request := board.recv(4096):
            if not server or answered:
                server, answered = socket.create_connection(("127.0.0.1", server_port)), False
            server.sendall(request)
        else:
            return


with socket.create_server(("127.0.0.1", port)) as listener:
    while True:
        with listener.accept()[0] as board:
            relay(board)
