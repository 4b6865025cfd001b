//! The store against a naive twin, under any order of imports.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use malcast_feeds::{
    Authority, Batch, DAY, Details, Hashes, Label, Namer, NamerOptions, Naming, Reading, Sighting,
    Subject,
};
use malcast_progress::Progress;
use malcast_store::{By, Changes, Query, Store};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const AUTHORITIES: [Authority; 4] = [
    Authority::Table,
    Authority::Feed,
    Authority::Engines,
    Authority::Model,
];
const FAMILIES: [Option<&str>; 4] = [None, Some("Alpha"), Some("Beta"), Some("Gamma")];

/// A source names a sample by the hashes in the bits of `hashes`.
#[derive(Debug, Clone, Copy)]
struct Word {
    source: usize,
    sample: u8,
    hashes: u8,
    day: i64,
    stated: i64,
    family: usize,
}

fn sighting(word: &Word) -> Sighting {
    let hash = |bit: u8| (word.hashes & bit != 0).then_some(word.sample);
    let hashes = Hashes {
        sha256: hash(1).map(|byte| [byte; 32]),
        sha1: hash(2).map(|byte| [byte; 20]),
        md5: hash(4).map(|byte| [byte; 16]),
    };
    let label = Label::new(
        AUTHORITIES[word.source],
        FAMILIES[word.family].map(|name| Naming::Name(name.into())),
    );
    Sighting {
        subject: Subject::Hashed(hashes),
        seen: Some(word.day * DAY),
        stated: word.stated,
        label: Arc::new(label),
        tlsh: None,
        details: Details::default(),
    }
}

fn import(store: &mut Store, source: usize, sightings: Vec<Sighting>) -> Changes {
    let mut writer = store.write(&Progress::default()).unwrap();
    let batch = Batch {
        source: source.to_string(),
        sightings,
        ..Batch::default()
    };
    let imported = writer
        .import(|sink| Ok(sink(batch).map(|()| Reading::default())?))
        .unwrap();
    writer.commit().unwrap();
    imported.changes
}

fn import_words(store: &mut Store, words: &[Word]) -> u64 {
    let files = words.chunk_by(|one, other| one.source == other.source);
    files
        .map(|file| import(store, file[0].source, file.iter().map(sighting).collect()).new)
        .sum()
}

type Counts = BTreeMap<(i64, Option<String>), u64>;

fn counts(store: &Store) -> Counts {
    let query = Query {
        by: By::Family,
        ..Query::default()
    };
    let tally = store
        .tally(
            &query,
            &Namer::new(NamerOptions::default()).unwrap(),
            &Progress::default(),
        )
        .unwrap();
    let mut counts = Counts::new();
    for count in &tally.counts {
        *counts
            .entry((
                count.day.into(),
                tally.series[count.series as usize].clone(),
            ))
            .or_default() += count.count;
    }
    counts
}

/// Grows each word's set of hashes until nothing more shares one.
fn naive_counts(words: &[Word]) -> Counts {
    let kin = |word: &Word, hashes: u8| {
        let sample = word.sample;
        words
            .iter()
            .filter(move |other| other.sample == sample && other.hashes & hashes != 0)
    };
    let reach = |word: &Word| {
        (0..3).fold(word.hashes, |hashes, _| {
            kin(word, hashes).fold(hashes, |all, other| all | other.hashes)
        })
    };
    let (mut counts, mut counted) = (Counts::new(), BTreeSet::new());
    for word in words
        .iter()
        .filter(|word| counted.insert((word.sample, reach(word))))
    {
        let day = kin(word, reach(word)).map(|other| other.day).min().unwrap();
        let best = kin(word, reach(word))
            .filter(|other| other.family > 0)
            .min_by_key(|other| (other.source, -other.stated, other.family));
        *counts
            .entry((
                day,
                best.and_then(|best| FAMILIES[best.family])
                    .map(str::to_owned),
            ))
            .or_default() += 1;
    }
    counts
}

fn words() -> impl Strategy<Value = Vec<Word>> {
    let fields = (0..4usize, 1..6u8, 1..8u8, 0..5i64, 0..3i64, 0..4usize);
    prop::collection::vec(
        fields.prop_map(|(source, sample, hashes, day, stated, family)| Word {
            source,
            sample,
            hashes,
            day,
            stated,
            family,
        }),
        1..30,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn counts_are_the_twins_in_any_order_and_after_a_repeat(mut words in words()) {
        let expected = naive_counts(&words);
        let (mut store, mut sorted) = (Store::temporary().unwrap(), Store::temporary().unwrap());
        import_words(&mut store, &words);
        prop_assert_eq!(&counts(&store), &expected);
        words.sort_by_key(|word| word.source);
        import_words(&mut sorted, &words);
        prop_assert_eq!(&counts(&sorted), &expected);
        prop_assert_eq!(import_words(&mut store, &words), 0);
        prop_assert_eq!(&counts(&store), &expected);
    }

    #[test]
    fn forgetting_a_source_undoes_it_and_it_can_come_back(words in words()) {
        let (mut store, source) = (Store::temporary().unwrap(), words[0].source);
        import_words(&mut store, &words);
        let mut writer = store.write(&Progress::default()).unwrap();
        writer.forget(&source.to_string()).unwrap();
        writer.commit().unwrap();
        let (gone, kept): (Vec<Word>, Vec<Word>) = words.iter().partition(|word| word.source == source);
        prop_assert_eq!(counts(&store), naive_counts(&kept));
        import_words(&mut store, &gone);
        prop_assert_eq!(counts(&store), naive_counts(&words));
    }
}

const PLAIN: Word = Word {
    source: 1,
    sample: 1,
    hashes: 7,
    day: 3,
    stated: 0,
    family: 0,
};

#[test]
fn two_samples_with_one_md5_stay_two() {
    let with = |sha256: Option<u8>| Sighting {
        subject: Subject::Hashed(Hashes {
            sha256: sha256.map(|byte| [byte; 32]),
            sha1: None,
            md5: Some([9; 16]),
        }),
        ..sighting(&PLAIN)
    };
    let mut store = Store::temporary().unwrap();
    assert_eq!(
        import(
            &mut store,
            1,
            vec![with(None), with(Some(1)), with(Some(2))]
        )
        .new,
        2
    );
    assert_eq!(counts(&store)[&(3, None)], 2);
}

#[test]
fn records_are_new_updated_or_known() {
    let mut store = Store::temporary().unwrap();
    let of = |sample| Word { sample, ..PLAIN };
    import_words(&mut store, &[of(1), of(2), of(3), of(4)]);
    let second = [
        of(1),
        Word {
            day: 9,
            hashes: 4,
            ..of(2)
        },
        Word { family: 1, ..of(3) },
        Word { day: 1, ..of(4) },
        of(5),
        of(5),
    ];
    let changes = import(&mut store, 1, second.iter().map(sighting).collect());
    assert_eq!(
        changes,
        Changes {
            new: 1,
            updated: 2,
            known: 3,
            conflicts: 0
        }
    );
}

#[test]
fn a_file_that_fails_halfway_leaves_nothing() {
    let mut store = Store::temporary().unwrap();
    let mut writer = store.write(&Progress::default()).unwrap();
    let batch = |sample| Batch {
        source: "feed".into(),
        sightings: vec![sighting(&Word { sample, ..PLAIN })],
        ..Batch::default()
    };
    let failure = malcast_feeds::Error::Download {
        name: "feed".into(),
        cause: "cut short".into(),
    };
    assert!(
        writer
            .import(|sink| sink(batch(1)).map_err(Into::into).and(Err(failure)))
            .is_err()
    );
    writer
        .import(|sink| Ok(sink(batch(2)).map(|()| Reading::default())?))
        .unwrap();
    writer.commit().unwrap();
    assert_eq!(counts(&store)[&(3, None)], 1);
}

#[test]
fn another_programs_file_or_a_later_format_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let later = "PRAGMA application_id = 0x4d435354; PRAGMA user_version = 3";
    for (name, statements, cause) in [
        ("other", "CREATE TABLE t (x)", "not a malcast store"),
        ("later", later, "format 3"),
    ] {
        let path = folder.path().join(name);
        rusqlite::Connection::open(&path)
            .unwrap()
            .execute_batch(statements)
            .unwrap();
        let before = std::fs::read(&path).unwrap();
        let error = Store::create(&path)
            .unwrap()
            .write(&Progress::default())
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
