//! A game from the command line: its input, its scripts' errors, and its packed program.

use std::process::Command;

use crate::command_line::khora;
use crate::driver::*;

const LEVEL: &str = r#"Scene(version: 1, entities: {
    "door": (name: "Door", components: {"Mesh": (), "Script": (path: "door.luau", values: {"speed": 3})}),
    "score": (components: {"OnScreen": (anchor: Fill), "ScreenImage": (color: (1, 0, 0))}),
})"#;
const DOOR: &str = r#"local Door = {speed = 1}
function Door:update(dt)
    if input.held("D") then
        self.entity.Transform.translation += vector.create(self.speed * dt, 0, 0)
    end
    if input.released("D") then
        print("at", math.round(self.entity.position.x * 10), require("lib/word"))
        game.spawn("things/egg.ron")
    end
end
return Door"#;
const EGG: &str = r#"Scene(version: 1, entities: {
    "egg": (components: {"Trigger": (on: Start, actions: [Load(path: "../end.ron")])}),
})"#;
const END: &str =
    r#"Scene(version: 1, entities: {"end": (components: {"Script": (path: "end.luau")})})"#;
const SMALL: &str = "--headless --size 32x24";

fn game() -> Home {
    Home::with(LEVEL)
        .and("door.luau", DOOR)
        .and("lib/word.luau", "return 'open'")
        .and("things/egg.ron", EGG)
        .and("end.ron", END)
        .and("end.luau", "return {start = function() print('the end') game.quit() end}")
        .and("unused.ron", END)
        .and("game.ron", r#"Game(version: 1, title: "Doors", notices: ["credits.txt"])"#)
        .and("credits.txt", "Doors by its maker")
        .and("walk.input", "10 press D\n40 release D\n")
}

#[test]
fn input_is_replayed_and_recorded_and_the_last_frame_is_written() {
    let home = game();
    let flags = "--input walk.input --record again.input --picture last.png --frames 41";
    let (status, _, err) = khora(&home, &format!("run scene.ron {SMALL} {flags}"));
    assert!(status == 0 && err.contains("at\t15\topen"), "{err}");
    assert_eq!(home.read("again.input"), format!("version 1\n{}", home.read("walk.input")));
    let picture = image::open(home.path("last.png")).unwrap().into_rgb8();
    assert_eq!(picture.get_pixel(16, 12).0, [255, 0, 0]);
}

#[test]
fn nothing_that_a_game_reads_is_written_over() {
    let home = game();
    for command in [
        format!("run scene.ron {SMALL} --input walk.input --record walk.input"),
        format!("run scene.ron {SMALL} --record door.luau"),
        format!("run scene.ron {SMALL} --record lib/word.luau"),
        format!("run scene.ron {SMALL} --record end.luau"),
        // There it would be given the ending .exe.
        #[cfg(not(windows))]
        "pack scene.ron -o credits.txt".into(),
    ] {
        let file = command.rsplit(' ').next().unwrap();
        let (before, (status, _, err)) = (home.read(file), khora(&home, &command));
        assert!(status != 0 && home.read(file) == before, "{command}: {err}");
    }
}

#[test]
fn a_scripts_mistake_fails_a_check_or_a_run_by_its_line() {
    let home = game().and("door.luau", &DOOR.replace("then\n        self", "then\n        self)"));
    for file in ["scene.ron", "door.luau"] {
        let (status, _, err) = khora(&home, &format!("check {file}"));
        assert!(status == 1 && err.contains("door.luau:4"), "{err}");
    }
    let home = game().and("lib/word.luau", "\nreturn nil .. 1");
    let (status, _, err) = khora(&home, &format!("run scene.ron {SMALL} --input walk.input"));
    assert!(status == 1 && err.contains("word.luau:2") && err.contains("Door"), "{err}");
}

#[test]
fn a_packed_game_plays_with_its_folder_gone() {
    let (home, friend) = (game(), Home::with("").and("walk.input", "10 press D\n40 release D\n"));
    let program = friend.path("doors").with_extension(std::env::consts::EXE_EXTENSION);
    let mut pack = crate::command_line::program(&home, "pack scene.ron -o");
    let packed = pack.arg(&program).output().unwrap();
    assert!(String::from_utf8_lossy(&packed.stdout).contains("in 8 files"), "{packed:?}");
    drop(home);
    let play = |flags: &str| {
        Command::new(&program).args(flags.split(' ')).current_dir(friend.path("")).output().unwrap()
    };
    let played = play(&format!("{SMALL} --input walk.input"));
    let told = String::from_utf8_lossy(&played.stderr);
    assert!(
        played.status.success() && told.contains("15\topen") && told.contains("the end"),
        "{told}"
    );
    let notices = String::from_utf8(play("--licences").stdout).unwrap();
    assert!(notices.starts_with("Doors by its maker") && notices.contains("wgpu"));
}

#[test]
fn a_missing_file_stops_the_pack_by_name() {
    for missing in ["lib/word.luau", "things/egg.ron", "end.ron", "end.luau", "credits.txt"] {
        let home = game();
        std::fs::remove_file(home.path(missing)).unwrap();
        let (status, _, err) = khora(&home, "pack scene.ron -o out");
        assert!(status == 1 && err.contains(missing) && !home.path("out").exists(), "{err}");
    }
}

#[test]
fn behind_a_windows_program_the_game_asks_for_no_console() {
    let home = game();
    let mut program = vec![0; 0x40];
    (program[0], program[1], program[0x3c]) = (b'M', b'Z', 0x40);
    program.extend(b"PE\0\0".iter().chain(&[0; 0x58]).chain(&[3, 0]));
    std::fs::write(home.path("other.exe"), &program).unwrap();
    let (status, _, err) = khora(&home, "pack scene.ron -o out --with other.exe");
    assert!(status == 1 && err.contains("no khora"), "{err}");
    program.extend(std::fs::read(env!("CARGO_BIN_EXE_khora")).unwrap());
    std::fs::write(home.path("other.exe"), &program).unwrap();
    assert_eq!(khora(&home, "pack scene.ron -o out --with other.exe").0, 0);
    assert_eq!(std::fs::read(home.path("out.exe")).unwrap()[0x9c], 2);
}
