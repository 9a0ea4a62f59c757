use cozy_chess::Square;
use proptest::prelude::*;
use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};

use super::{notation::*, *};
use crate::{
    base::{
        document::InputError,
        units::{Dice, Seconds, dice},
    },
    testing::{game_of, seeded},
};

const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";

fn perft(board: &Board, depth: usize) -> usize {
    let moves = legal_moves(board);
    if depth == 1 { moves.len() } else { moves.into_iter().map(|legal| perft(&after(board, legal), depth - 1)).sum() }
}

#[test]
fn perft_matches_the_known_counts() {
    assert_eq!([1, 2, 3, 4, 5].map(|depth| perft(&Board::default(), depth)), [20, 400, 8902, 197_281, 4_865_609]);
    assert_eq!([1, 2, 3, 4].map(|depth| perft(&parse_fen(KIWIPETE).unwrap(), depth)), [48, 2039, 97_862, 4_085_603]);
}

#[test]
fn every_draw_rule_applies() {
    let from = |fen: &str, moves: &str| game_of(&format!("[FEN \"{fen}\"] {moves}")).ending();
    assert_eq!(from("7k/8/6K1/8/8/8/8/5Q2 w", "Qf7"), Some(Ending::Stalemate));
    assert_eq!(from("7k/8/6K1/8/8/8/8/5Q2 w - - 99 80", "Qf2"), Some(Ending::FiftyMoves));
    assert_eq!(from("7k/8/6K1/8/8/8/8/5Q2 w - - 99 80", "Qf8"), Some(Ending::Checkmate { winner: Color::White }));
    assert_eq!(from("7k/8/8/3b4/8/8/2B5/K7 w", ""), Some(Ending::DeadPosition));
    assert_eq!(from("7k/8/8/2b5/8/8/2B5/K7 w", ""), None);
    assert_eq!(game_of("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1").ending(), None);
    assert_eq!(game_of("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8").ending(), Some(Ending::Repetition));
}

fn read(text: &[u8]) -> Result<Vec<ChessGame>, InputError> {
    pgn::Games::new("my.pgn", crate::base::document::files::decoding(text)).collect()
}

#[test]
fn pgn_is_read_as_people_write_it() {
    let plain = game_of("1. e4 d5 2. exd5 c5 3. dxc6 Nf6 4. cxb7 e6 5. bxa8=Q Be7 6. Nf3 O-O *");
    let messy = "[White \"Ren\u{e9} [\\\"R\\\"]\"]\r\n[Result \"1-0\"]\r\n\r\n% escaped line\r\n{ Caf\u{e9} (start }1.e4 $1 d5!? \
        (1... e5 {a ) here} (1... c5) 2. Nf3) 2.e4xd5 ; remark\r\n2... c7-c5 3 dxc6 e.p. g8f6 +- 4.cb7 e6?! 5.bxa8Q Be7$14 6.Nf3 0-0";
    let latin_1: Vec<u8> = messy.chars().map(|letter| letter as u8).collect();
    let utf_16: Vec<u8> = format!("\u{feff}{messy}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [format!("\u{feff}{messy}").into_bytes(), messy.replace("\r\n", "\r").into_bytes(), latin_1, utf_16] {
        let games = read(&text).unwrap();
        assert_eq!((games.len(), games[0].history()), (1, plain.history()));
        assert_eq!(games[0].ending(), Some(Ending::Resignation { winner: Color::White }));
    }
    let lengths =
        |text: &str| read(text.as_bytes()).unwrap().iter().map(|game| game.history().len()).collect::<Vec<_>>();
    assert_eq!(
        lengths("1. e4 e5 1-0 1. d4 1/2-1/2\n[Event \"?\"]\n1. c4 c5 2. g3\n[Event \"?\"]\n\n1. f4"),
        [2, 1, 3, 1]
    );
    assert_eq!(lengths("1. e4 e5\n\n1. d4 d5 2. c4\n"), [2, 3]);
    assert_eq!(
        lengths(
            "My games of 1999\n[Event \"a\"]\n[FEN \"4k3/8/8/8/8/8/8/R3K3 w\"]\n[Event \"b\"]\n[FEN \"\"]\n1. Nf3± 1/2 - 1/2\n1-0"
        ),
        [0, 1]
    );
    assert_eq!(lengths("[FEN \"4k3/P7/8/8/8/8/8/4K3 w\"] 1. a8(Q)+ Kd7 2. Kd1(Kf1 Kc7) Kc7 1 - 0"), [4]);
    assert!(lengths("\u{feff}\n").is_empty());
}

#[test]
fn a_bad_move_names_the_game_the_move_and_the_line() {
    for (text, words) in [
        ("1. e4 *\n\n1. e4 e5\n2. Nf3 Ke6", "my.pgn:4: game 2, move 2... Ke6 is not legal"),
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2", "could mean Nbd2 or Nfd2"),
        ("1. e4 e5 2. Sf3", "move 2. Sf3 is not a chess move"),
        ("1. e4 d5 2. d5", "is not legal"),
        ("1. e4 {never\n\nclosed", "my.pgn:1: game 1, this comment is never closed"),
        ("1. e4 (1. d4\n[Event \"?\"]", "variation is never closed"),
        ("[FEN \"4k3/8/8/8/8/8/8/4R1K1 w\"]", "just moved is in check"),
        ("[FEN \"8/8 w\"]", "not a legal position"),
    ] {
        let message = read(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

/// A random game that takes every castling, en passant and promotion it is offered.
fn random_game(dice: &mut Dice) -> ChessGame {
    let mut game =
        ChessGame::from_position(if dice.random() { Board::default() } else { parse_fen(KIWIPETE).unwrap() });
    while game.ending().is_none() && game.history().len() < 120 {
        let board = game.board();
        let moves = legal_moves(game.board());
        let is_rare = |legal: &&Move| {
            legal.promotion.is_some() || (after(board, **legal).occupied() ^ board.occupied()).len() > 2
        };
        let rare: Vec<Move> = moves.iter().filter(is_rare).copied().collect();
        game.play(*rare.choose(dice).or(moves.choose(dice)).unwrap());
    }
    game
}

/// Plays moves on a reader as an untidy human would, with reeds that chatter.
struct SloppyHand<'a> {
    reader: MoveReader,
    board: BitBoard,
    now: Seconds,
    dice: &'a mut Dice,
}

impl<'a> SloppyHand<'a> {
    fn at(board: &Board, dice: &'a mut Dice) -> Self {
        Self { reader: MoveReader::new(board), board: board.occupied(), now: Seconds(0.0), dice }
    }

    /// Returns the first reading that is a verdict.
    fn wait(&mut self, seconds: f64) -> Option<BoardReading> {
        let mut verdict = None;
        for _ in 0..(seconds * 100.0) as u32 {
            self.now = self.now + Seconds(0.01);
            let glitch = if self.dice.random_bool(0.05) {
                Square::index(self.dice.random_range(0..64)).bitboard()
            } else {
                BitBoard::EMPTY
            };
            let reading = self.reader.observe(self.board ^ glitch, self.now);
            verdict = verdict
                .or(Some(reading).filter(|reading| !matches!(reading, BoardReading::Still | BoardReading::Busy)));
        }
        verdict
    }

    /// Lifts or sets down a piece, and asserts that nothing is concluded in the pause after it.
    fn touch(&mut self, square: Square, longest_pause: f64) {
        self.board ^= square.bitboard();
        let pause = self.dice.random_range(0.15..longest_pause);
        assert_eq!(self.wait(pause), None, "after {square}");
    }

    fn play(&mut self, board: &Board, legal: Move) -> Option<BoardReading> {
        if self.dice.random_bool(0.3) {
            let adjusted = *board.occupied().iter().collect::<Vec<_>>().choose(self.dice).unwrap();
            self.touch(adjusted, 2.0);
            self.touch(adjusted, 1.0);
        }
        let mut carries: Vec<Vec<Square>> = Vec::new();
        for action in Stock::of(board).plan_move(board, legal) {
            if let StockChange::Carry(from, to) = action {
                carries.push([from, to].into_iter().filter_map(Place::square).collect());
            }
        }
        let is_capture = board.colors(!board.side_to_move()).has(legal.to);
        if !is_capture && legal.promotion.is_none() {
            carries.shuffle(self.dice);
        }
        let mut touches = carries.concat();
        if is_capture && self.dice.random() {
            touches.swap(0, 1);
        }
        let last = touches.pop().unwrap();
        touches.iter().for_each(|&square| self.touch(square, 2.0));
        if touches.len() == 1 && self.dice.random() {
            for passed in cozy_chess::get_between_rays(legal.from, legal.to) {
                self.touch(passed, 0.5);
                self.touch(passed, 0.3);
            }
        }
        self.board ^= last.bitboard();
        self.wait(6.0)
    }
}

#[test]
fn a_wrong_position_names_its_squares_and_play_resumes() {
    let mut dice = dice(1, 0);
    let mut hand = SloppyHand::at(&Board::default(), &mut dice);
    hand.board ^= Square::E2.bitboard() | Square::E5.bitboard();
    assert_eq!(hand.wait(3.0).and_then(BoardReading::complaint).unwrap(), "e5 should be empty; e2 should have a piece");
    hand.board ^= Square::E5.bitboard() | Square::E4.bitboard();
    hand.wait(0.1);
    assert_eq!(hand.wait(1.0), Some(BoardReading::Moved("e2e4".parse().unwrap())));
}

#[test]
fn a_slid_piece_may_rest_on_its_way_for_seconds() {
    let mut dice = dice(1, 0);
    let mut hand = SloppyHand::at(&parse_fen("4k3/8/8/8/8/8/8/R3K3 w").unwrap(), &mut dice);
    for (from, to) in [(Square::A1, Square::A2), (Square::A2, Square::A3), (Square::A3, Square::A4)] {
        hand.touch(from, 0.3);
        hand.board ^= to.bitboard();
        assert_eq!(hand.wait(4.0), None, "on {to}");
    }
    assert_eq!(hand.wait(1.5), Some(BoardReading::Moved("a1a4".parse().unwrap())));
}

#[test]
fn with_a_clock_nothing_else_ends_a_move_and_a_piece_may_be_put_back() {
    let mut dice = dice(1, 0);
    let mut hand = SloppyHand::at(&Board::default(), &mut dice);
    hand.reader.waits_for_clock = true;
    for square in [Square::G1, Square::G1, Square::E2, Square::E3, Square::E3, Square::E4] {
        hand.board ^= square.bitboard();
        assert_eq!(hand.wait(20.0), None, "after {square}");
    }
    hand.reader.press_clock(hand.now);
    assert_eq!(hand.wait(0.5), Some(BoardReading::Moved("e2e4".parse().unwrap())));
}

#[test]
fn a_move_onto_a_dead_sensor_is_read_only_at_the_clock() {
    let mut dice = dice(1, 0);
    let mut hand = SloppyHand::at(&Board::default(), &mut dice);
    hand.reader.ignored = Square::E4.bitboard();
    hand.board ^= Square::E2.bitboard();
    assert_eq!(hand.wait(20.0), None);
    hand.reader.press_clock(hand.now);
    assert_eq!(hand.wait(0.5), Some(BoardReading::Moved("e2e4".parse().unwrap())));
}

#[test]
fn colours_tell_a_capture_too_quick_to_see_and_a_piece_of_the_wrong_side() {
    let board = parse_fen("4k3/8/8/3p1p2/4P3/8/8/4K3 w").unwrap();
    let read = |occupied: BitBoard, black: BitBoard| {
        let mut reader = MoveReader::new(&board);
        reader.black = Some(black);
        (1..400).map(|tick| reader.observe(occupied, Seconds(f64::from(tick) / 100.0))).last().unwrap()
    };
    let lifted = board.occupied() ^ Square::E4.bitboard();
    let black = board.colors(Color::Black);
    assert_eq!(read(lifted, black ^ Square::F5.bitboard()), BoardReading::Moved("e4f5".parse().unwrap()));
    assert_eq!(read(lifted, black ^ Square::D5.bitboard()), BoardReading::Moved("e4d5".parse().unwrap()));
    let swapped = read(board.occupied(), black ^ Square::D5.bitboard());
    assert_eq!(swapped.complaint().unwrap(), "d5 should have a piece of the other colour");
}

#[test]
fn a_slow_castling_is_asked_for_its_rook() {
    let mut dice = dice(1, 0);
    let mut hand = SloppyHand::at(&parse_fen(KIWIPETE).unwrap(), &mut dice);
    hand.board ^= Square::E1.bitboard() | Square::G1.bitboard();
    assert_eq!(hand.wait(3.0).and_then(BoardReading::complaint).unwrap(), "h1 should be empty; f1 should have a piece");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_reader_follows_sloppy_hands(seed: u64) {
        let mut dice = dice(seed, 0);
        for (board, legal) in random_game(&mut dice).history() {
            let as_read = Move { promotion: legal.promotion.and(Some(Piece::Queen)), ..*legal };
            prop_assert_eq!(SloppyHand::at(board, &mut dice).play(board, *legal), Some(BoardReading::Moved(as_read)), "in {}", board);
        }
    }

    #[test]
    fn plans_reach_each_position_and_tidy_up_from_it(seed: u64) {
        let game = random_game(&mut dice(seed, 0));
        let mut stock = Stock::of(game.start());
        let follow = |stock: &mut Stock, plan: Vec<StockChange>| {
            for action in plan {
                assert!(!matches!(action, StockChange::Carry(from, to) if stock.at(from).is_none() || stock.at(to).is_some()));
                stock.apply(action);
            }
        };
        for (board, legal) in game.history() {
            let plan = stock.plan_move(board, *legal);
            follow(&mut stock, plan);
            let fen = after(board, *legal).to_string();
            prop_assert_eq!(stock.placement(), fen.split(' ').next().unwrap());
        }
        let plan = stock.plan_towards(&Stock::of(&Board::default()));
        follow(&mut stock, plan);
        prop_assert_eq!(stock, Stock::of(&Board::default()));
    }

    #[test]
    fn written_games_read_back(seed: u64) {
        let game = random_game(&mut dice(seed, 0));
        let again = game_of(&pgn::write(&ChessGame { tags: pgn::player_tags(Color::White, "a \"b\"", "c"), ..game.clone() }));
        prop_assert!(again.tags.contains(&("White".to_owned(), "a \"b\"".to_owned())));
        prop_assert_eq!((again.board().to_string(), again.ending()), (game.board().to_string(), game.ending()));
    }

    #[test]
    fn any_bytes_give_games_or_an_error_with_its_line(bytes in prop::collection::vec(prop_oneof![any::<u8>(), prop::sample::select(&b"1.e4 N{}()[]\"\n"[..])], 0..60)) {
        prop_assert!(read(&bytes).err().is_none_or(|error| error.to_string().starts_with("my.pgn:")));
    }
}
