use std::fs;

use tokenwire::{Conversation, Message};

const VERSION_1: &str = include_str!("conversation-v1.json");

#[test]
fn version_1_opens_and_its_replay_data_survives_a_save_byte_for_byte() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("chat.json");
    fs::write(&path, format!("\u{FEFF}{}", VERSION_1.replace('\n', "\r\n"))).unwrap();
    let mut conversation = Conversation::load(&path).unwrap();
    conversation.push(Message::assistant("Yes"));
    conversation.save(&path).unwrap();

    let loaded = Conversation::load(&path).unwrap();
    assert_eq!(loaded, conversation);
    let request = loaded.request("anthropic/claude");
    assert_eq!((request.system.as_deref(), request.messages.len()), (Some("Be brief."), 4));
    let replay = request.messages[1].content[0].replay().unwrap();
    assert_eq!(replay.data.as_str(), r#"{"signature":"c2ln\u003d","a":1.50}"#);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&path).unwrap()) & 0o077, 0);
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let why = |json: &str| Conversation::from_json(json).unwrap_err().to_string();
    assert!(why(r#"{"version": 2, "turns": 7}"#).contains("has version 2"));
    assert!(why(r#"{"messages": []}"#).contains("missing field `version`"));
    assert!(why(&VERSION_1[..200]).contains("EOF"));
    assert!(
        Conversation::load("absent.json").unwrap_err().to_string().starts_with("absent.json: ")
    );
}
