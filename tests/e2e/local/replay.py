"""Plays each game of a match at fixed nodes again, with python-chess as the runner.

Usage: replay.py ENGINE GAMES.pgn

Prints "same" for each game whose moves and result come out the same.
"""

import sys

import chess
import chess.engine
import chess.pgn


def opening(game: chess.pgn.Game) -> chess.Board:
    """The position after the book moves."""
    board = game.board()
    for node in game.mainline():
        if node.comments != ["book"]:
            break
        board.push(node.move)
    return board


def limit(game: chess.pgn.Game, color: chess.Color) -> chess.engine.Limit:
    """The node limit of one player in a match with odds."""
    tag = f"{chess.COLOR_NAMES[color].title()}SearchLimit"
    return chess.engine.Limit(nodes=int(game.headers[tag].removeprefix("N=")))


def result(board: chess.Board) -> str:
    """The result, with draws claimed as soon as they stand on the board."""
    if not board.is_checkmate() and (board.is_repetition() or board.is_fifty_moves()):
        return "1/2-1/2"
    return board.result()


def play(game: chess.pgn.Game, program: str) -> chess.Board:
    """Plays from the game's opening to the end, with a new process for each player."""
    board = opening(game)
    start = chess.engine.SimpleEngine.popen_uci
    with start(program) as white, start(program) as black:
        while result(board) == "*":
            engine = white if board.turn == chess.WHITE else black
            move = engine.play(board, limit(game, board.turn)).move
            if move is None:
                sys.exit(f"no move in {board.fen()}")
            board.push(move)
    return board


def main(program: str, path: str) -> None:
    """Compares each game of the file with its replay."""
    with open(path, encoding="utf-8") as pgn:
        while game := chess.pgn.read_game(pgn):
            board = play(game, program)
            recorded = list(game.mainline_moves()), game.headers["Result"]
            is_same = recorded == (board.move_stack, result(board))
            print("same" if is_same else chess.pgn.Game.from_board(board))


if __name__ == "__main__":
    main(*sys.argv[1:])
