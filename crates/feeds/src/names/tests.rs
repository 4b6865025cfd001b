use std::fs;

use super::*;
use crate::Authority;

fn read(namer: &Namer, naming: Naming) -> [String; 3] {
    let meaning = namer.meaning(&Label::new(Authority::Feed, Some(naming)));
    [
        meaning.malware_type,
        meaning.family.map(|family| family.name),
        meaning.variant,
    ]
    .map(Option::unwrap_or_default)
}

fn engines(names: &[(&str, &str)]) -> Naming {
    Naming::Engines(
        names
            .iter()
            .map(|&(engine, name)| (engine.into(), name.into()))
            .collect(),
    )
}

fn with_aliases(files: &[(&str, &str)]) -> Result<Namer, Error> {
    let folder = tempfile::tempdir().unwrap();
    let aliases: Vec<_> = files
        .iter()
        .map(|(name, _)| folder.path().join(name))
        .collect();
    aliases
        .iter()
        .zip(files)
        .for_each(|(path, (_, text))| fs::write(path, text).unwrap());
    Namer::new(NamerOptions {
        aliases: &aliases,
        ..NamerOptions::default()
    })
}

#[test]
fn each_vendors_grammar_gives_type_family_and_variant() {
    let namer = with_aliases(&[]).unwrap();
    for (name, expected) in [
        ("Backdoor.Alets.B", ["backdoor", "Alets", "b"]),
        ("Downloader.Ponik", ["downloader", "Ponik", ""]),
        ("W32.Novarg.A@mm", ["", "Mydoom", "a"]),
        ("Trojan:Win32/Emotet.A!ml", ["trojan", "Emotet", "a"]),
        (
            "Trojan-Downloader.Win32.Upatre.abc",
            ["downloader", "Upatre", "abc"],
        ),
        (
            "not-a-virus:AdWare.Win32.Lollipop.qe",
            ["adware", "Lollipop", "qe"],
        ),
        (
            "a variant of Win32/TrojanDownloader.Waski.A",
            ["downloader", "Upatre", "a"],
        ),
        ("BKDR_KELIHOS.SMNB", ["backdoor", "Kelihos", "smnb"]),
        ("MacOS:Lamadai-C [Trj]", ["trojan", "Lamadai", "c"]),
        ("Win.Trojan.Zeus-6210055-0", ["trojan", "Zbot", "6210055"]),
        ("TrojanProxy.Oddling.c", ["trojan", "Oddling", "c"]),
        ("Emotet.B", ["", "Emotet", "b"]),
        ("HEUR:Trojan.Win32.Generic", ["trojan", "", ""]),
        ("Trojan.Win32.Agent.nfgt", ["trojan", "", ""]),
        ("Win32/Filecoder.NHQA", ["ransomware", "", ""]),
        ("Packed.Win32.Themida.abcd", ["", "", ""]),
        ("Artemis!919A1900C529", ["", "", ""]),
    ] {
        assert_eq!(read(&namer, Naming::Name(name.into())), expected, "{name}");
    }
}

#[test]
fn a_feeds_plain_names_are_kept_whole() {
    let namer = with_aliases(&[]).unwrap();
    for (name, family) in [
        ("Heodo", "Emotet"),
        ("Ｅｍｏｔｅｔ", "Emotet"),
        ("win.agent_tesla", "AgentTesla"),
        ("win.odd_thing", "odd_thing"),
        ("Lumma Stealer", "Lumma"),
        ("RemcosRAT", "Remcos"),
        ("Kelihos_ver3", "Kelihos_ver3"),
        ("Obfuscator.ACY", "Obfuscator.ACY"),
        ("DDoS.TF", "DDoS.TF"),
        ("Unknown RAT", ""),
        ("win.unknown_loader", ""),
        ("Generic", ""),
        ("UPX", ""),
    ] {
        assert_eq!(read(&namer, Naming::Name(name.into()))[1], family, "{name}");
    }
}

#[test]
fn a_role_is_no_part_of_a_name_unless_the_name_may_be_whole() {
    let namer = with_aliases(&[("aliases", "Odd Stub,Oddstub\n")]).unwrap();
    for (name, family) in [
        ("Emotet C2", "Emotet"),
        ("heodo_payload", "Emotet"),
        ("QuasarRAT (Stage 2)", "Quasar"),
        ("Trojan:Win32/CobaltStrikeBeacon.A", "CobaltStrike"),
        ("Oddling C2", "Oddling"),
        ("OddlingStage1 Payload", "Oddling"),
        ("PoshC2", "PoshC2"),
        ("PowerStager", "PowerStager"),
        ("Backstage", "Backstage"),
        ("Odd Stub", "Oddstub"),
        ("Python Payload", ""),
        ("EnigmaStub", ""),
    ] {
        let expected = namer
            .family(family)
            .map(|family| family.name)
            .unwrap_or_default();
        assert_eq!(
            read(&namer, Naming::Name(name.into()))[1],
            expected,
            "{name}"
        );
    }
}

#[test]
fn only_a_listed_tag_is_a_family() {
    let namer = with_aliases(&[]).unwrap();
    let tags = |text: &str| Naming::Tags(text.split(',').map(str::to_owned).collect());
    assert_eq!(read(&namer, tags("doc,opendir,heodo"))[1], "Emotet");
    assert_eq!(
        read(&namer, tags("32-bit,opendir,CoinMiner")),
        ["miner", "", ""]
    );
}

#[test]
fn aliases_pool_votes_and_a_licensed_engine_counts_once() {
    let report = engines(&[
        ("A", "Gen:Variant.Oddling.1"),
        ("B", "Gen:Variant.Oddling.1 (B)"),
        ("C", "Gen:Variant.Oddling.1"),
        ("Microsoft", "Trojan:Win32/Sirefef.P"),
        ("Symantec", "Trojan.Zeroaccess!g33"),
        ("Zillya", "Backdoor.Other.Win32.7"),
    ]);
    assert_eq!(
        read(&with_aliases(&[]).unwrap(), report),
        ["trojan", "ZeroAccess", "microsoft:p"]
    );
    assert_eq!(
        read(
            &with_aliases(&[]).unwrap(),
            engines(&[("A", "Trojan.Oddling")])
        )[1],
        ""
    );
}

#[test]
fn a_chosen_engine_replaces_the_vote() {
    let namer = Namer::new(NamerOptions {
        engine: Some("eset"),
        ..NamerOptions::default()
    })
    .unwrap();
    let report = engines(&[
        ("A", "Trojan.Zbot"),
        ("B", "Win32/Zbot"),
        ("ESET-NOD32", "Win32/Oddling.C"),
    ]);
    assert_eq!(read(&namer, report), ["", "Oddling", "c"]);
}

#[test]
fn every_form_of_alias_file_extends_the_list() {
    let galaxy = r#"{"values": [{"value": "Oddling - S0001", "meta": {"synonyms": ["Odd Bot"]}}]}"#;
    for text in [
        "oddbot\tOddling\n",
        "# mine\nOdd Bot, Oddling\n",
        "Family;Alias\nOddling;oddbot\n",
        "Aliases,Note\nOddling/oddbot,x\n",
        "Family,Also known as\nOddling,oddbot\n",
        "Family,Seen as\nOddling,oddbot\n",
        "oddbot,Oddling\rb,Birch\r",
        "oddbot,Oddling,since March\n",
        "oddbot -> Oddling\n",
        "oddbot: Oddling\n",
        galaxy,
    ] {
        let namer = with_aliases(&[("aliases", text)]).unwrap();
        assert_eq!(namer.family("ODDBOT").unwrap().name, "Oddling", "{text}");
        assert_eq!(namer.family("Heodo").unwrap().name, "Emotet");
    }
}

#[test]
fn built_in_aliases_follow_a_family_that_the_user_renames() {
    let namer = with_aliases(&[("aliases", "emotet Heodo\n")]).unwrap();
    let family = namer.family("Geodo").unwrap();
    assert_eq!(
        (family.name.as_str(), namer.usual_type(&family)),
        ("Heodo", Some("banker"))
    );
}

#[test]
fn a_taxonomy_tells_families_from_behaviours() {
    let files = [
        (
            "x.tagging",
            "oddsend\tsendspam\toddling\nspammy\tsendspam\n",
        ),
        ("x.taxonomy", "BEH:mail:sendspam\nFAM:oddling\n"),
        ("x.expansion", "oddling\tsendspam\n"),
    ];
    let namer = with_aliases(&files).unwrap();
    assert_eq!(
        read(&namer, Naming::Name("Trojan.Spammy.OddSend.a".into()))[1],
        "oddling"
    );
}

#[test]
fn a_circle_of_aliases_or_a_stray_line_is_named() {
    for (text, cause) in [
        ("one two\ntwo one\n", "form a cycle"),
        ("Emotet,Heodo,Geodo\n", "header `alias,family`"),
        ("a b\nlonely\n", "line 2"),
    ] {
        let error = with_aliases(&[("aliases", text)]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn marks_without_a_letter_are_no_family() {
    let namer = Namer::new(NamerOptions::default()).unwrap();
    assert_eq!(
        read(&namer, engines(&[("A", "win.___"), ("B", "win.__")]))[1],
        ""
    );
}
