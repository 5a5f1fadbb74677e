//! Bits that flip in the database, and files that it refers to.

use std::fs;

use elomill_proto::Connection;
use elomill_server::{Export, Format};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection as _, SqliteConnection};
use tokio::runtime::Runtime;
use tonic::Code;

use super::{DATABASE, contents, intrude, released_data};
use crate::dashboard::User;
use crate::fleet::fixture::{MATE, finished, submit};
use crate::fleet::puppet::{Puppet, team_with_test, won};
use crate::support::{Team, Workspace, tags, wait_until};

const NOTICE: &str = "% This file is incomplete. Damaged: ";
const SECOND_PAIR: &str = "test_id = 1 AND pair_index = 1";
const NAME_OF_SECOND_PAIR: &str = "test 1, pair 1 (round 2)";

/// A team's database, as a failing disk has it.
struct Disk {
    database: SqliteConnection,
    runtime: Runtime,
}

impl Disk {
    fn of(team: &Team) -> Self {
        let runtime = Runtime::new().unwrap();
        let settings = "PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF";
        let database = intrude(&runtime, team, settings);
        Self { database, runtime }
    }

    fn run(&mut self, sql: &str) {
        let change = sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.database);
        assert_eq!(self.runtime.block_on(change).unwrap().rows_affected(), 1);
    }

    /// Calls `look` with each bit of a pair's games flipped in turn.
    fn flip_games(&mut self, pair: &str, mut look: impl FnMut()) {
        let select = AssertSqlSafe(format!("SELECT games FROM moves WHERE {pair}"));
        let sound = sqlx::query_scalar(select).fetch_one(&mut self.database);
        let sound: Vec<u8> = self.runtime.block_on(sound).unwrap();
        let mut store = |games: &[u8]| {
            let update = AssertSqlSafe(format!("UPDATE moves SET games = ? WHERE {pair}"));
            let update = sqlx::query(update).bind(games).execute(&mut self.database);
            self.runtime.block_on(update).unwrap();
        };
        for bit in 0..8 * sound.len() {
            let mut games = sound.clone();
            games[bit / 8] ^= 1 << (bit % 8);
            store(&games);
            look();
        }
        store(&sound);
    }

    /// Flips a bit of a number, or flips it back.
    fn flip(&mut self, table: &str, column: &str, bit: u32, row: &str) {
        let flipped = format!("({column} | (1 << {bit})) - ({column} & (1 << {bit}))");
        self.run(&format!(
            "UPDATE {table} SET {column} = {flipped} WHERE {row}"
        ));
    }
}

fn team_with_three_pairs() -> Team {
    let team = team_with_test("", "--games 6");
    Puppet::join(&team, "worker", 3).play_on(&won());
    finished(&team);
    team
}

/// The games of a test's download, and the damage that it names.
fn download(team: &Team, test: u64) -> (Vec<String>, String) {
    let pgn = User::stranger(team).page(&format!("/api/v1/tests/{test}/pgn"));
    let (games, damage) = pgn.split_once(NOTICE).unwrap_or((&pgn, ""));
    let games = games.split("[Event ").skip(1).map(str::to_owned);
    (games.collect(), damage.to_owned())
}

fn without_second_pair(games: &[String]) -> Vec<String> {
    [&games[..2], &games[4..]].concat()
}

/// The exit status of `doctor`, and what it says of the database, the tests and the blobs.
fn doctor(workspace: &Workspace) -> (i32, [String; 3]) {
    let before = contents(&workspace.path("data"));
    let finished = workspace.run("doctor --data data --json");
    assert!(
        before == contents(&workspace.path("data")),
        "it changed the folder"
    );
    let findings = finished.json();
    let detail = |check| {
        let mut all = findings.as_array().unwrap().iter();
        let finding = all.find(|finding| finding["check"] == check).unwrap();
        finding["detail"].as_str().unwrap().to_owned()
    };
    (
        finished.code.unwrap(),
        ["database", "tests", "blobs"].map(detail),
    )
}

#[test]
fn any_flipped_bit_of_a_pair_is_named_and_the_other_pairs_are_served() {
    let team = team_with_three_pairs();
    let (whole, damage) = download(&team, 1);
    assert_eq!((whole.len(), &*damage), (6, ""));
    let look = || {
        let (games, damage) = download(&team, 1);
        assert_eq!(games, without_second_pair(&whole));
        assert!(damage.starts_with(NAME_OF_SECOND_PAIR), "{damage}");
    };

    let mut disk = Disk::of(&team);
    disk.flip_games(SECOND_PAIR, look);
    for (table, column) in [
        ("moves", "checksum"),
        ("pairs", "checksum"),
        ("pairs", "worker_id"),
        ("pairs", "white_points"),
        ("pairs", "white_ending"),
        ("pairs", "black_points"),
        ("pairs", "black_ending"),
        ("pairs", "is_repeat"),
        ("pairs", "fingerprint"),
    ] {
        for bit in 0..if column == "checksum" { 32 } else { 8 } {
            disk.flip(table, column, bit, SECOND_PAIR);
            look();
            disk.flip(table, column, bit, SECOND_PAIR);
        }
    }
    assert_eq!(download(&team, 1), (whole, damage));
}

#[test]
fn a_time_scale_that_has_turned_from_none_to_zero_is_named() {
    let team = Team::start("");
    submit(&team, MATE, "--depth 1 --max-moves 1 --games 2");
    Puppet::join(&team, "worker", 1).play_on(&won());
    Disk::of(&team).run("UPDATE pairs SET time_scale = 0 WHERE time_scale IS NULL");
    assert!(download(&team, 1).1.starts_with("test 1, pair 0 (round 1)"));
}

#[test]
fn a_pair_that_damage_has_moved_or_hidden_is_missed() {
    let team = team_with_three_pairs();
    let (whole, mut disk) = (download(&team, 1).0, Disk::of(&team));
    for (table, column, expected) in [
        (
            "moves",
            "test_id",
            "pair 1 (round 2): its games are missing",
        ),
        (
            "moves",
            "pair_index",
            "pair 1 (round 2): its games are missing",
        ),
        ("pairs", "test_id", "its pairs do not add up"),
        ("pairs", "pair_index", "the checksum of its result is wrong"),
    ] {
        disk.flip(table, column, 4, SECOND_PAIR);
        let (games, damage) = download(&team, 1);
        assert_eq!(games, without_second_pair(&whole));
        assert!(damage.contains(expected), "{table}.{column}: {damage}");
        disk.flip(table, column, 4, &format!("{column} = 17"));
    }
    disk.flip("pairs", "arrival", 4, SECOND_PAIR);
    assert!(download(&team, 1).1.contains("its pairs do not add up"));
}

#[test]
fn pages_and_the_api_name_a_damaged_pair_and_show_the_others() {
    let team = team_with_three_pairs();
    let user = User::stranger(&team);
    let positions = "/api/v1/tests/1/export?format=bullet";
    Disk::of(&team).flip("pairs", "white_points", 1, SECOND_PAIR);

    let list = user.read("/tests/1/pairs");
    let items = list["items"].as_array().unwrap().iter();
    assert_eq!(items.map(|it| &it["pair"]).collect::<Vec<_>>(), [0, 2]);
    let why = format!("{NAME_OF_SECOND_PAIR}: the checksum of its result is wrong");
    assert_eq!(list["damage"], json!([why]));
    assert!(user.page("/tests/1/games").contains(&why));
    for path in ["/tests/1/games/2.1", "/api/v1/tests/1/pairs/1", positions] {
        assert!(
            user.send(&format!("GET {path}"), "")
                .expect(500)
                .contains(&why)
        );
    }
    assert!(user.page("/tests/1/games/3.1").contains("Ra8#"));
    assert_eq!(
        user.read("/tests/1/pairs/0")["replays"][0]["moves"][0]["san"],
        "Ra8#"
    );
}

#[test]
fn commands_give_the_other_pairs_and_fail() {
    let team = Team::on(released_data(), "");
    let workspace = &team.workspace;
    let whole = workspace.run("pgn 2").with_code(0).stdout;
    let games: Vec<_> = whole
        .split("[Event ")
        .skip(1)
        .map(|it| format!("[Event {it}"))
        .collect();
    let others = without_second_pair(&games).concat();
    let positions = workspace.run("export 4 --keep-mates").with_code(0).stdout;
    let earlier = workspace.write("earlier.pgn", &whole);
    let mut disk = Disk::of(&team);
    disk.run("UPDATE moves SET games = x'00' WHERE test_id = 2 AND pair_index = 1");
    disk.run("UPDATE moves SET games = x'00' WHERE test_id = 4 AND pair_index = 1");

    let run = |line| workspace.run(line).with_code(2).saying("pair 1 (round 2)");
    assert_eq!(run("pgn 2").stdout, others);
    let json = run("pgn 2 --json").json();
    assert_eq!(json["pgn"], others);
    assert_eq!(json["damage"].as_array().unwrap().len(), 1);
    run("export 2 --out new.pgn").saying("new.pgn has all but these");
    assert_eq!(
        fs::read_to_string(workspace.path("new.pgn")).unwrap(),
        others
    );
    run("export 2 --out earlier.pgn").saying("earlier.pgn is as it was");
    assert_eq!(fs::read_to_string(earlier).unwrap(), whole);
    let (kept, first_pair) = (
        run("export 4 --keep-mates").stdout,
        positions.lines().take(2),
    );
    assert!(kept.lines().eq(first_pair));
    let download = "/api/v1/tests/4/export?keep_mates=true&skip_damaged=true";
    assert_eq!(User::stranger(&team).page(download), kept);

    // An older client would not look for the damage in the reply.
    let refusal = disk.runtime.block_on(async {
        let connection = Connection::new(&team.address, None).unwrap();
        let request = Export::of(Format::Pgn).request(2, 0);
        connection.tests().export(request).await.unwrap_err()
    });
    assert_eq!(refusal.code(), Code::DataLoss);
    assert!(refusal.message().contains("test 2, pair 1 (round 2)"));
}

#[test]
fn a_row_that_sqlite_cannot_parse_costs_only_its_pair() {
    const FOUR_BYTE_INTEGER: u8 = 4;
    let mut team = team_with_three_pairs();
    let whole = download(&team, 1).0;
    team.kill();
    let Disk {
        mut database,
        runtime,
    } = Disk::of(&team);
    let select = AssertSqlSafe(format!("SELECT checksum FROM pairs WHERE {SECOND_PAIR}"));
    let checksum = sqlx::query_scalar(select).fetch_one(&mut database);
    let checksum = i32::to_be_bytes(runtime.block_on(checksum).unwrap());
    runtime.block_on(database.close()).unwrap();

    // The row's header holds the type of each column, and lies just before their values.
    let mut file = fs::read(team.workspace.path(DATABASE)).unwrap();
    let value = file.windows(4).position(|bytes| bytes == checksum).unwrap();
    let kind = file[..value]
        .iter()
        .rposition(|&byte| byte == FOUR_BYTE_INTEGER);
    file[kind.unwrap()] ^= 0x40;
    team.workspace.write(DATABASE, file);
    team.serve();
    let (games, damage) = download(&team, 1);
    assert_eq!(games, without_second_pair(&whole));
    assert_eq!(
        damage.trim(),
        format!("{NAME_OF_SECOND_PAIR}: database disk image is malformed")
    );
    let (code, [database, tests, _]) = doctor(&team.workspace);
    assert!(code == 1 && database != "intact", "{database}");
    assert!(tests.contains(NAME_OF_SECOND_PAIR), "{tests}");
}

#[test]
fn a_series_with_a_damaged_test_stays_in_the_lists() {
    let team = Team::on(released_data(), "");
    Disk::of(&team).run("UPDATE tests SET tally = '' WHERE id = 6");
    assert_eq!(team.workspace.json("list --series")[0]["state"], "error");
    assert!(User::stranger(&team).page("/series").contains("/series/5"));
}

#[test]
fn a_released_pair_has_no_checksum_and_yet_no_flipped_bit_changes_a_result() {
    let team = Team::on(released_data(), "");
    let results = |games: &[String]| {
        let text = games.concat();
        ["Round", "Result", "PlyCount", "Termination"].map(|name| tags(&text, name).join(" "))
    };
    let (whole, mut disk) = (download(&team, 6).0, Disk::of(&team));
    let mut named = 0;
    disk.flip_games("test_id = 6 AND pair_index = 1", || {
        let (games, damage) = download(&team, 6);
        if damage.is_empty() {
            assert_eq!(results(&games), results(&whole));
        } else {
            assert_eq!(games, without_second_pair(&whole));
            assert!(damage.starts_with("test 6, pair 1 (round 2)"), "{damage}");
            named += 1;
        }
    });
    assert!(named > 0);
}

#[test]
fn a_flipped_result_is_never_counted_again() {
    let counted = "test_id = 1 AND arrival = 1";
    let after_the_verdict = "test_id = 1 AND arrival = 100";
    for (mut team, pair, why) in [
        (
            team_with_three_pairs(),
            counted,
            "the checksum of its result is wrong",
        ),
        (
            Team::on(released_data(), ""),
            counted,
            "its pairs do not add up",
        ),
        (
            Team::on(released_data(), ""),
            after_the_verdict,
            "its games and its result disagree",
        ),
    ] {
        let before = team.workspace.json("show 1");
        team.kill();
        Disk::of(&team).flip("pairs", "white_points", 1, pair);
        team.workspace.run("exclude 1 1").with_code(2).saying(why);
        assert_eq!(team.workspace.json("show 1"), before);
    }
}

#[test]
fn a_damaged_test_ends_alone_and_stays_in_the_lists() {
    let mut team = team_with_test("", "--games 4 --priority -1");
    submit(&team, MATE, "--movetime 1 --max-moves 1 --games 4");
    // The coordinator takes no such message, but it must get as far as sending one.
    let (admin, url) = (User::admin(&team), format!("http://{}/hook", team.address));
    admin.call("POST /webhooks", &json!({ "url": url, "format": "json" }));
    team.kill();
    Disk::of(&team).run("UPDATE tests SET spec = x'ff', engine = CAST(x'ff' AS TEXT) WHERE id = 1");
    team.serve();
    Puppet::join(&team, "worker", 2).play_on(&won());

    let user = User::stranger(&team);
    let check = |tests: &Value| {
        let by_id = |id: u64| {
            tests
                .as_array()
                .unwrap()
                .iter()
                .find(|it| it["id"] == id)
                .unwrap()
        };
        assert_eq!(
            [&by_id(1)["name"], &by_id(1)["state"]],
            ["damaged", "error"]
        );
        assert_eq!(by_id(2)["state"], "finished");
    };
    check(&user.read("/tests")["items"]);
    check(&team.workspace.json("list"));
    assert!(user.page("/").contains("damaged"));
    wait_until("a message has been sent", || {
        admin.read("/webhooks")[0]["last_error"].is_string()
    });
    team.workspace
        .run("show 1")
        .with_code(2)
        .saying("stored data is damaged");
}

#[test]
fn doctor_reads_a_folder_of_the_last_release_and_leaves_it_as_it_is() {
    let expected = ["intact", "7 intact, with 244 pairs", "3 intact"].map(str::to_owned);
    assert_eq!(doctor(&released_data()), (0, expected));
}

#[test]
fn doctor_names_every_kind_of_damage() {
    let mut team = Team::on(released_data(), "");
    team.kill();
    let mut disk = Disk::of(&team);
    disk.run("UPDATE moves SET games = x'00' WHERE test_id = 1 AND pair_index = 200");
    disk.run("UPDATE tests SET tally = json_set(tally, '$.wins', 99) WHERE id = 2");
    disk.run("UPDATE tests SET state = 'finishad' WHERE id = 3");
    disk.run("UPDATE members SET planned = x'ff' WHERE test_id = 6");
    disk.run("UPDATE events SET test_id = 99 WHERE id = 1");
    let blob = |name: &str| team.workspace.path("data/blobs").join(name);
    let source = "a1e71d7e68fa8d068a08df35104fb4cbf3851a72e4dcb215c111b5d9704b1da2";
    let book = "fad09a09ec51eb7ebd9a85f0e3543775559a2e0ed00d5b12e85093827ea08b56";
    fs::write(blob(source), "other").unwrap();
    fs::remove_file(blob(book)).unwrap();

    let (code, [database, tests, blobs]) = doctor(&team.workspace);
    assert_eq!(code, 1);
    assert_eq!(database, "a row of events refers to one that tests lacks");
    let places: Vec<_> = tests
        .lines()
        .map(|it| it.split(':').next().unwrap())
        .collect();
    assert_eq!(
        places,
        [
            "test 1, pair 200 (round 201)",
            "test 2",
            "test 3",
            "series 5"
        ]
    );
    assert_eq!(
        blobs,
        format!(
            "blobs/{source} does not match its hash\n\
             blobs/{book} is missing, and book book.epd needs it"
        )
    );
}
