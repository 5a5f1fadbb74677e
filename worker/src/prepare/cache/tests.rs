use std::sync::atomic::{AtomicU32, Ordering};

use super::*;
use elomill_arena::in_parallel;

struct Fixture {
    folder: tempfile::TempDir,
    makes: AtomicU32,
}

impl Fixture {
    fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            makes: AtomicU32::new(0),
        }
    }

    /// The cache as one more worker sees it.
    fn cache(&self, max_bytes: u64) -> Cache {
        Cache::open(self.folder.path().to_owned(), max_bytes).unwrap()
    }

    /// An entry of 100 bytes.
    fn get(&self, key: &str) -> CachedFile {
        let make = |draft: &Path| {
            self.makes.fetch_add(1, Ordering::Relaxed);
            fs::write(draft, format!("{key:100}")).unwrap();
            Ok(())
        };
        let cancel = CancellationToken::new();
        let file = self.cache(0).get(Digest::of(key), "file", &cancel, make);
        file.unwrap()
    }

    fn makes(&self) -> u32 {
        self.makes.load(Ordering::Relaxed)
    }
}

fn entry_of(file: &CachedFile) -> Entry {
    Entry(file.path().ancestors().nth(2).unwrap().to_owned())
}

#[test]
fn workers_that_want_the_same_entry_make_it_once() {
    let fixture = Fixture::new();
    let file = in_parallel(0..8, |_| fixture.get("engine"));
    assert_eq!((file.len(), fixture.makes()), (8, 1));
}

#[test]
fn a_file_that_is_cut_short_is_made_again_even_while_it_is_held() {
    let fixture = Fixture::new();
    let first = fixture.get("engine");
    fs::write(first.path(), "eng").unwrap();
    let second = fixture.get("engine");
    assert_eq!(fs::read(second.path()).unwrap().len(), 100);
    assert_eq!(fixture.makes(), 2);
}

#[test]
fn a_change_beside_the_file_is_seen_and_undone() {
    let fixture = Fixture::new();
    let first = fixture.get("engine");
    assert_eq!(first.files().changed().unwrap(), None);
    let learned = first.path().with_file_name("learned");
    fs::write(&learned, "").unwrap();
    assert_eq!(first.files().changed().unwrap(), Some("learned".into()));
    fixture.get("engine");
    assert!(!learned.exists());
}

#[test]
fn an_entry_of_the_first_release_is_not_taken_for_a_complete_one() {
    let fixture = Fixture::new();
    let file = fixture.get("engine");
    let digest_of_the_file_alone = Digest::of_file(file.path()).unwrap().to_string();
    fs::write(entry_of(&file).digest(), digest_of_the_file_alone).unwrap();
    fixture.get("engine");
    assert_eq!(fixture.makes(), 2);
}

#[test]
fn eviction_takes_the_least_recently_used_and_spares_what_is_held() {
    let fixture = Fixture::new();
    let mut file = Vec::from(["held", "reused", "old", "new"].map(|key| fixture.get(key)));
    let paths: Vec<_> = file.iter().map(|file| file.path().to_owned()).collect();
    for (seconds, file) in (1..).zip(&file) {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let lock = LockFile::open(&entry_of(file).0.join("use")).unwrap();
        lock.set_modified(time).unwrap();
    }
    file.truncate(1);
    fixture.get("reused");

    let remaining = || paths.iter().map(|path| path.exists()).collect::<Vec<_>>();
    fixture.cache(300).trim();
    assert_eq!(remaining(), [true, true, false, true]);
    fixture.cache(0).trim();
    assert_eq!(remaining(), [true, false, false, false]);
}

#[test]
fn what_a_killed_build_left_is_removed_wherever_it_ran() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(folder.path().join("my cache"), u64::MAX).unwrap();
    let entry = Entry(cache.folder.join("key"));
    let builder = entry.hold(&CancellationToken::new()).unwrap();
    entry.clear().unwrap();
    let scratch = ScratchFolder::new(&entry.files(), false).unwrap();
    fs::create_dir(cache.folder.join("other.1.trash")).unwrap();

    cache.trim();
    assert!(scratch.path().exists());
    drop(builder);
    cache.trim();
    assert!(!scratch.path().exists());
    assert_eq!(children(&cache.folder).count(), 0);
}

#[test]
fn eviction_never_takes_a_file_from_its_user() {
    let fixture = Fixture::new();
    in_parallel(0..3, |_| {
        for _ in 0..30 {
            let file = fixture.get("engine");
            fixture.cache(0).trim();
            assert_eq!(fs::read(file.path()).unwrap().len(), 100);
            drop(file);
            fixture.cache(0).trim();
        }
    });
}

#[test]
fn a_folder_that_has_vanished_is_tried_again_and_a_file_in_its_place_is_not() {
    let fixture = Fixture::new();
    let entry = Entry(fixture.folder.path().join("entry"));
    assert!(entry.was_evicted_under(&io::ErrorKind::AlreadyExists.into()));
    fs::write(&entry.0, "").unwrap();
    let error = entry.hold(&CancellationToken::new()).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::AlreadyExists);
}

#[test]
fn the_wait_for_another_workers_build_can_be_cancelled() {
    let fixture = Fixture::new();
    let (key, cancel) = (Digest::of("engine"), CancellationToken::new());
    let outer = fixture.cache(0).get(key, "file", &cancel, |_| {
        cancel.cancel();
        let inner = fixture
            .cache(0)
            .get(key, "file", &cancel, |_| unreachable!());
        inner.map(drop)
    });
    assert!(outer.unwrap_err().message.contains("cancelled"));
}

#[test]
fn a_download_cannot_name_a_folder_to_remove() {
    let (fixture, other) = (Fixture::new(), tempfile::tempdir().unwrap());
    let kept = other.path().join("elomill-build-kept");
    fs::create_dir(&kept).unwrap();
    let make = |draft: &Path| {
        fs::write(draft, kept.to_str().unwrap()).unwrap();
        Ok(())
    };
    let (cache, cancel) = (fixture.cache(0), CancellationToken::new());
    let file = cache.get(Digest::of(""), "outside", &cancel, make).unwrap();
    let path = file.path().to_owned();
    drop(file);
    cache.trim();
    assert!(!path.exists() && kept.exists());
}
