//! EMBER's vector of feature version 3. For a file that is no PE, most groups are empty.

use foldhash::HashMap;

use super::field::{Field, Result};
use super::groups::{self, VERSIONS};
use super::vector::{Group, Vector};

pub(super) const GROUPS: [Group; 12] = [
    ("general", general),
    ("histogram", groups::histogram),
    ("byteentropy", groups::histogram),
    ("strings", strings),
    ("header", header),
    ("section", section),
    ("imports", imports),
    ("exports", exports),
    ("datadirectories", directories),
    ("richheader", rich_header),
    ("authenticode", authenticode),
    ("pefilewarnings", warnings),
];

fn general(vector: &mut Vector, general: Field<'_>) -> Result<()> {
    vector.numbers(general, "size entropy is_pe")?;
    (vector.list("start_bytes", general.get("start_bytes")?, 4)).map(drop)
}

fn strings(vector: &mut Vector, strings: Field<'_>) -> Result<()> {
    const KEYS: &str = ".click( /EmbeddedFile /FlateDecode /URI /bin/ /dev/ /proc/ /tmp/ /usr/ \
        <script Invoke-Command Invoke-Expression Start-process base64 base64string btc_wallet \
        cache certificate clipboard command connect cookie create crypt debug decode delete \
        desktop directory disk dos_msg download email_addr encode enum environment exit file \
        file_path ftp get hidden hostname html http http:// https:// install internet ipv4_addr \
        ipv6_addr javascript keyboard mac_addr memory module mutex onlick password post \
        powershell privilege process registry_key remote resource security service shell \
        snapshot system thread token url useragent wallet window";
    groups::string_statistics(vector, strings)?;
    let counts = strings.get("string_counts")?.entries()?;
    let counts = HashMap::from_iter(counts.map(|count| (count.key, count)));
    for key in KEYS.split_ascii_whitespace() {
        let count = counts.get(key).unwrap_or(&Field::BLANK).number()?;
        vector.push(format_args!("string_counts.{key}"), count);
    }
    Ok(())
}

fn header(vector: &mut Vector, header: Field<'_>) -> Result<()> {
    const COFF: &str = "timestamp number_of_sections number_of_symbols sizeof_optional_header \
        pointer_to_symbol_table";
    const MACHINES: &str = "UNKNOWN I386 R3000 R4000 R10000 WCEMIPSV2 ALPHA SH3 SH3DSP SH3E SH4 \
        SH5 ARM THUMB ARMNT AM33 POWERPC POWERPCFP IA64 MIPS16 ALPHA64 AXP64 MIPSFPU MIPSFPU16 \
        TRICORE CEF EBC RISCV32 RISCV64 RISCV128 LOONGARCH32 LOONGARCH64 AMD64 M32R ARM64 CEE";
    const SUBSYSTEMS: &str = "UNKNOWN NATIVE WINDOWS_GUI WINDOWS_CUI OS2_CUI POSIX_CUI \
        NATIVE_WINDOWS WINDOWS_CE_GUI EFI_APPLICATION EFI_BOOT_SERVICE_DRIVER EFI_RUNTIME_DRIVER \
        EFI_ROM XBOX WINDOWS_BOOT_APPLICATION";
    const LAYOUT: &str = "sizeof_code sizeof_headers sizeof_image sizeof_initialized_data \
        sizeof_uninitialized_data sizeof_stack_reserve sizeof_stack_commit sizeof_heap_reserve \
        sizeof_heap_commit address_of_entrypoint base_of_code image_base section_alignment \
        checksum number_of_rvas_and_sizes";
    const FLAGS: &str = "RELOCS_STRIPPED EXECUTABLE_IMAGE LINE_NUMS_STRIPPED LOCAL_SYMS_STRIPPED \
        AGGRESIVE_WS_TRIM LARGE_ADDRESS_AWARE 16BIT_MACHINE BYTES_REVERSED_LO 32BIT_MACHINE \
        DEBUG_STRIPPED REMOVABLE_RUN_FROM_SWAP NET_RUN_FROM_SWAP SYSTEM DLL UP_SYSTEM_ONLY \
        BYTES_REVERSED_HI";
    const DLL_FLAGS: &str = "HIGH_ENTROPY_VA DYNAMIC_BASE FORCE_INTEGRITY NX_COMPAT NO_ISOLATION \
        NO_SEH NO_BIND APPCONTAINER WDM_DRIVER GUARD_CF TERMINAL_SERVER_AWARE";
    const DOS: &str = "e_magic e_cblp e_cp e_crlc e_cparhdr e_minalloc e_maxalloc e_ss e_sp \
        e_csum e_ip e_cs e_lfarlc e_ovno e_oemid e_oeminfo e_lfanew";

    let header = header.or_blank();
    let (coff, optional) = (header.get("coff")?, header.get("optional")?);
    vector.numbers(coff, COFF)?;
    for (field, prefix, names) in [
        (coff.get("machine")?, "IMAGE_FILE_MACHINE_", MACHINES),
        (optional.get("subsystem")?, "IMAGE_SUBSYSTEM_", SUBSYSTEMS),
    ] {
        let name = field.text()?.strip_prefix(prefix);
        let index = names
            .split_ascii_whitespace()
            .position(|other| Some(other) == name);
        vector.count(field.key, index.unwrap_or(0));
    }
    vector.numbers(optional, VERSIONS)?;
    vector.numbers(optional, LAYOUT)?;
    vector.flags(coff.get("characteristics")?, FLAGS)?;
    vector.flags(optional.get("dll_characteristics")?, DLL_FLAGS)?;
    vector.numbers(header.get("dos")?, DOS)
}

fn section(vector: &mut Vector, group: Field<'_>) -> Result<()> {
    let group = group.or_blank();
    let (sections, overlay) = (groups::sections(vector, group)?, group.get("overlay")?);
    for (key, overlay) in [
        ("entropy", overlay),
        ("size_ratio", overlay),
        ("vsize_ratio", Field::BLANK),
    ] {
        // The publishers count a zero among the values.
        let (mut most, mut least) = (0.0_f64, 0.0_f64);
        for part in sections.iter().map(|it| it.fields).chain([overlay]) {
            let value = part.get(key)?.number()?;
            (most, least) = (most.max(value), least.min(value));
        }
        vector.push(format_args!("max_{key}"), most);
        vector.push(format_args!("min_{key}"), least);
    }
    groups::by_section(vector, &sections, ["size", "vsize", "entropy"])?;
    let mut buckets = vector.buckets("props", 50);
    let mut text = String::new();
    for section in &sections {
        for flag in &section.flags {
            text.clear();
            text.extend([section.name, ":", flag]);
            buckets.add_signed(&text, 1.0);
        }
    }
    let entry = Some(group.get("entry")?.text()?).filter(|_| !group.is_blank());
    vector.hashed("entry", 10, entry.as_slice());
    for key in ["size", "size_ratio", "entropy"] {
        vector.push(format_args!("overlay.{key}"), overlay.get(key)?.number()?);
    }
    Ok(())
}

fn imports(vector: &mut Vector, imports: Field<'_>) -> Result<()> {
    let counts = imports
        .entries()?
        .map(|library| Ok(library.items()?.count()));
    vector.count("function_count", counts.sum::<Result<_>>()?);
    let libraries = groups::libraries(imports)?;
    vector.count("library_count", libraries.len());
    let mut buckets = vector.buckets("libraries", 256);
    libraries.iter().for_each(|name| buckets.add(name, 1.0));
    let mut buckets = vector.buckets("functions", 1024);
    groups::for_each_function(imports, |function| buckets.add(function, 1.0))
}

fn exports(vector: &mut Vector, exports: Field<'_>) -> Result<()> {
    const BUCKETS: usize = 128;
    let names = exports.texts()?;
    // The publishers count the buckets here, and not the exports.
    vector.count("any", if names.is_empty() { 0 } else { BUCKETS });
    vector.hashed("functions", BUCKETS, &names);
    Ok(())
}

fn directories(vector: &mut Vector, list: Field<'_>) -> Result<()> {
    let mut items = list.items()?;
    let relocations = items.next().unwrap_or(Field::BLANK);
    // The publishers leave out the last directory that a file has.
    let count = items.clone().count().saturating_sub(1);
    groups::directories(vector, items.take(count), 16)?;
    vector.numbers(relocations, "has_relocs has_dynamic_relocs")
}

/// The list has each tool's id, and then its count.
fn rich_header(vector: &mut Vector, list: Field<'_>) -> Result<()> {
    let mut items = list.items()?;
    vector.count("count", items.clone().count() / 2);
    let mut buckets = vector.buckets("tools", 32);
    while let (Some(tool), Some(count)) = (items.next(), items.next()) {
        buckets.add_signed(&tool.cell()?, count.number()?);
    }
    Ok(())
}

fn authenticode(vector: &mut Vector, signature: Field<'_>) -> Result<()> {
    const KEYS: &str = "num_certs self_signed empty_program_name no_countersigner parse_error \
        chain_max_depth latest_signing_time signing_time_diff";
    vector.numbers(signature.or_blank(), KEYS)
}

/// The publishers give each of pefile's 87 warnings a column. Hashing needs no list of their texts.
fn warnings(vector: &mut Vector, warnings: Field<'_>) -> Result<()> {
    let texts = warnings.texts()?;
    let mut buckets = vector.buckets("texts", 87);
    texts.iter().for_each(|text| buckets.add(text, 1.0));
    vector.count("count", texts.len());
    Ok(())
}
