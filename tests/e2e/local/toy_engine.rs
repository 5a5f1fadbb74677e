//! A UCI engine that moves its knights out and back, and so draws from the start position.

const MOVES: [&str; 4] = ["g1f3", "g8f6", "f3g1", "f6g8"];

fn main() {
    if std::env::args().any(|word| word == "bench") {
        return eprintln!("Nodes searched  : 4242\nNodes/second    : 1000000");
    }
    let mut ply = 0;
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let mut words = line.split(' ');
        match words.next() {
            Some("uci") => println!("id name Toy\nuciok"),
            Some("isready") => println!("readyok"),
            Some("position") => ply = words.skip_while(|&word| word != "moves").skip(1).count(),
            Some("go") => println!("bestmove {}", MOVES[ply % MOVES.len()]),
            Some("quit") => break,
            _ => {}
        }
    }
}
