use std::{fs, path::Path, path::PathBuf, time::Duration};

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

fn client(cache: Cache) -> Client {
    Wire::replying().client(unplugged().cache(cache))
}

fn files(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).unwrap().map(|file| file.unwrap().path()).collect()
}

async fn keeps_entries_until_they_are_old(cache: Cache, request: Request<'static>) {
    let (lasting, brief) = (client(cache.clone()), client(cache.max_age(Duration::from_millis(5))));
    assert!(!is_hit(&lasting, request.clone()).await);
    assert!(is_hit(&lasting, request.clone()).await);
    tokio::time::sleep(Duration::from_millis(20)).await;
    assert!(!is_hit(&brief, request).await);
}

#[tokio::test]
async fn memory_and_disk_keep_entries_until_they_are_old() {
    let directory = tempfile::tempdir().unwrap();
    keeps_entries_until_they_are_old(Cache::memory(1 << 20), exact()).await;
    keeps_entries_until_they_are_old(Cache::disk(directory.path(), 1 << 20), exact()).await;
}

#[tokio::test]
async fn memory_keeps_to_its_size() {
    let (client, mut hits) = (client(Cache::memory(1000)), 0);
    for n in (0..40).chain(0..40) {
        hits += u32::from(is_hit(&client, exact().max_tokens(n + 1)).await);
    }
    assert!((1..=6).contains(&hits), "{hits}");
}

#[tokio::test]
async fn disk_keeps_to_its_size_and_removes_only_its_own_files() {
    let directory = tempfile::tempdir().unwrap();
    let [theirs, abandoned] = ["notes.tokenwire", ".tokenwire-partial-x"].map(|name| {
        let path = directory.path().join(name);
        fs::File::create(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        path
    });
    let client = client(Cache::disk(directory.path(), 1000));
    for n in 1..40 {
        is_hit(&client, exact().max_tokens(n)).await;
    }
    let size: u64 = files(directory.path()).iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!((500..=1000).contains(&size), "{size}");
    assert!(theirs.exists() && !abandoned.exists());
}

#[tokio::test]
async fn a_damaged_file_is_a_logged_miss_and_is_replaced() {
    let (directory, log) = (tempfile::tempdir().unwrap(), Log::capture());
    let fresh = || client(Cache::disk(directory.path(), 1 << 20));
    is_hit(&fresh(), exact()).await;
    let [file] = &files(directory.path())[..] else { panic!("expected one entry") };
    let entry = fs::read(file).unwrap();
    let swapped = entry.iter().map(|&byte| if byte == b'd' { b'm' } else { byte }).collect();
    for damaged in [Vec::new(), entry[..entry.len() - 1].to_vec(), swapped] {
        fs::write(file, damaged).unwrap();
        assert!(!is_hit(&fresh(), exact()).await);
        assert!(is_hit(&fresh(), exact()).await);
    }
    assert_eq!(log.text().matches("is damaged").count(), 3);
}

#[cfg(unix)]
#[tokio::test]
async fn files_are_private_and_hold_no_key() {
    use std::os::unix::fs::PermissionsExt;
    let parent = tempfile::tempdir().unwrap();
    let directory = parent.path().join("cache");
    let server = serve([says("plain"), says("your key is sk-very-secret")]).await;
    let route = server.route().credential(Credential::key("sk-very-secret"));
    let client =
        Client::builder().route(route).cache(Cache::disk(&directory, 1 << 20)).build().unwrap();
    is_hit(&client, exact()).await;
    is_hit(&client, exact().user("What is my key?")).await;
    let [file] = &files(&directory)[..] else { panic!("expected one entry") };
    assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains("secret"));
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&directory), mode(file)), (0o700, 0o600));
}

#[tokio::test]
async fn a_dead_store_does_not_fail_the_call() {
    let not_a_directory = tempfile::NamedTempFile::new().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("redis://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            let _ = socket.write_all(b"nonsense\r\n").await;
        }
    });
    let [plain, tls] =
        [url.clone(), url.replace("redis", "rediss")].map(|url| Cache::redis(&url).unwrap());
    for cache in [Cache::disk(not_a_directory.path(), 1 << 20), plain, tls] {
        let client = client(cache);
        assert!(!is_hit(&client, exact()).await && !is_hit(&client, exact()).await);
    }
}

#[tokio::test]
#[ignore = "needs a server: run it through .ci/valkey"]
async fn redis_shares_entries_and_outlives_a_dropped_connection() {
    let url = std::env::var("TOKENWIRE_TEST_REDIS").expect("the URL of a Redis or Valkey server");
    let request = exact().user(format!("{:?}", std::time::SystemTime::now()));
    keeps_entries_until_they_are_old(Cache::redis(&url).unwrap(), request.clone().user("1")).await;

    // The second client reaches the server through a relay that can drop its connection.
    assert!(!is_hit(&client(Cache::redis(&url).unwrap()), request.clone()).await);
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let other = client(Cache::redis(&format!("redis://{}", relay.local_addr().unwrap())).unwrap());
    for _ in 0..2 {
        let one_connection = async {
            let (mut near, _) = relay.accept().await?;
            let mut far = TcpStream::connect(url.trim_start_matches("redis://")).await?;
            tokio::io::copy_bidirectional(&mut near, &mut far).await
        };
        tokio::select! {
            hit = is_hit(&other, request.clone()) => assert!(hit),
            ended = one_connection => panic!("the relay ended: {ended:?}"),
        }
    }
}
