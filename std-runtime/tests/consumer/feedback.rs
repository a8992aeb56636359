use std::{env, fs, io, path::Path, process::Command, sync::Barrier, thread};

use tokenwire::{AnonymousId, Feedback, Note, Origin, Rating, Reply};

const FILE: &str = ".anonymous-user-id";

#[test]
fn racers_agree_on_an_id_whether_the_file_is_missing_or_damaged() {
    let root = tempfile::tempdir().unwrap();
    let home = root.path().join("new/home");
    let mut earlier = Vec::new();
    for round in 0..10 {
        let barrier = Barrier::new(6);
        let race = || (barrier.wait(), AnonymousId::in_directory(&home)).1;
        let ids = thread::scope(|s| [(); 6].map(|()| s.spawn(race)).map(|t| t.join().unwrap()));
        assert_eq!(ids, [ids[0]; 6]);
        assert_eq!(fs::read_to_string(home.join(FILE)).unwrap(), format!("{}\n", ids[0]));
        assert!(!earlier.contains(&ids[0]) && fs::read_dir(&home).unwrap().count() == 1);
        earlier.push(ids[0]);
        match round % 2 {
            0 => fs::remove_file(home.join(FILE)).unwrap(),
            _ => fs::write(home.join(FILE), "damaged").unwrap(),
        }
    }
}

#[test]
fn an_edited_file_is_read_and_an_unwritable_home_gives_a_steady_id() {
    let home = tempfile::tempdir().unwrap();
    let id = "0b0e8f5c-6a3d-4c1e-9f27-5d1c2b3a4e5f";
    fs::write(home.path().join(FILE), format!("\u{FEFF}{id}\r\n")).unwrap();
    assert_eq!(AnonymousId::in_directory(home.path()).to_string(), id);
    let unwritable = home.path().join(FILE).join("below-a-file");
    assert_eq!(AnonymousId::in_directory(&unwritable), AnonymousId::in_directory(&unwritable));
}

#[test]
fn unrated_is_not_a_rating() {
    let ratings = [-1, 0, 1, 2].map(|score| Rating::try_from(score).ok());
    assert_eq!(ratings, [Some(Rating::Down), None, Some(Rating::Up), None]);
}

/// Runs itself again in a process of its own, which can have its own home.
#[test]
fn feedback_is_an_event_with_an_id_that_is_made_only_for_a_listener() {
    if let Some(home) = env::var_os("FEEDBACK_TEST_HOME") {
        let mut reply = Reply::default();
        reply.origin = Some(Origin::new("acme", "large"));
        let feedback = Feedback { rating: Rating::Down, note: Note::new("Too\nlong").ok() };
        feedback.record(&reply);
        assert!(!Path::new(&home).join(FILE).exists());
        tracing_subscriber::fmt().with_writer(io::stderr).init();
        return feedback.record(&reply);
    }
    let home = tempfile::tempdir().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .arg("feedback_is_an_event")
        .envs(["FEEDBACK_TEST_HOME", "TOKENWIRE_HOME"].map(|name| (name, home.path())))
        .env("NO_COLOR", "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let log = String::from_utf8(output.stderr).unwrap();
    let id = format!("enduser.pseudo.id={}", fs::read_to_string(home.path().join(FILE)).unwrap());
    for field in [r#"label="down""#, r#"explanation="Too\nlong""#, r#"model="large""#, &id] {
        assert!(log.contains(field), "{field} is not in {log}");
    }
}
