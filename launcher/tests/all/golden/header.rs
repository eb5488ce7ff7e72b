//! The C header: what was built against a release's must run on today's library, and build against today's.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use super::{in_package, packet};
use crate::harness::{Finished, Running, Sandbox};

const HEADER: &str = "farfield.h";

fn todays_header() -> String {
    fs::read_to_string(in_package("../shm_layout/include").join(HEADER)).unwrap()
}

pub fn record(release: &Path) {
    fs::write(release.join(HEADER), todays_header()).unwrap();
}

/// What a header declares, as it is written.
#[derive(Default)]
struct Declarations {
    constants: Vec<(String, String)>,
    /// Each with its fields.
    structs: Vec<(String, Vec<String>)>,
    /// Plain `typedef`s and prototypes.
    others: Vec<String>,
}

impl Declarations {
    fn of(header: &str) -> Self {
        let (mut all, mut code) = (Self::default(), String::new());
        for line in header.replace("\\\n", "").lines().map(|line| line.split("//").next().unwrap().trim()) {
            match line.strip_prefix("#define ").and_then(|rest| rest.split_once(' ')) {
                Some((name, value)) if !name.contains('(') => all.constants.push((name.into(), value.into())),
                _ if line.starts_with('#') || line == "extern \"C\" {" || line == "}" => {}
                _ => write!(code, "{line} ").unwrap(),
            }
        }
        let mut statements = code.split(';').map(str::trim).filter(|statement| !statement.is_empty());
        while let Some(statement) = statements.next() {
            match statement.strip_prefix("typedef struct ").and_then(|rest| rest.split_once(" { ")) {
                Some((name, first)) => {
                    let fields = [first].into_iter().chain(statements.by_ref().take_while(|it| !it.starts_with('}')));
                    all.structs.push((name.into(), fields.map(String::from).collect()));
                }
                None => all.others.push(statement.into()),
            }
        }
        all
    }

    /// A program that builds only if a header that declares `today` keeps all of these.
    fn as_demands_on(&self, today: &Self) -> String {
        let mut program = format!("#include \"{HEADER}\"\n");
        let demand = |condition: String| format!("_Static_assert({condition}, \"it has changed\");\n");
        program.extend(self.constants.iter().map(|(name, value)| demand(format!("{name} == {value}"))));
        for (name, fields) in &self.structs {
            writeln!(program, "typedef struct {{ {}; }} Old{name};", fields.join("; ")).unwrap();
            for field in fields.iter().map(|field| name_in(field, '[')) {
                let types = format!("__typeof__((({name} *)0)->{field}), __typeof__(((Old{name} *)0)->{field})");
                program += &demand(format!("offsetof({name}, {field}) == offsetof(Old{name}, {field})"));
                program += &demand(format!("__builtin_types_compatible_p({types})"));
            }
            // Only `size` tells the library that a field is there, so none may hide in what was padding.
            let now = today.structs.iter().filter(|it| it.0 == *name).flat_map(|it| &it.1).map(|it| name_in(it, '['));
            let added = now.filter(|field| !fields.iter().any(|old| name_in(old, '[') == *field));
            program.extend(added.map(|field| demand(format!("offsetof({name}, {field}) >= sizeof(Old{name})"))));
        }
        let functions = self.others.iter().filter(|it| it.contains('(')).map(|it| name_in(it, '('));
        let addresses = String::from_iter(functions.map(|function| format!("(void (*)(void)){function}, ")));
        writeln!(program, "void (*all[])(void) = {{{addresses}}};\n{};", self.others.join(";\n")).unwrap();
        program + "int main(void) { return !all[0]; }\n"
    }
}

/// The name that a declaration ends with, or has just before `mark`.
fn name_in(declaration: &str, mark: char) -> &str {
    declaration.split(mark).next().unwrap().rsplit([' ', '*']).next().unwrap()
}

/// Builds `source` against `header` and today's shared library, and if that works runs it.
fn build_and_run(sandbox: &Sandbox, header: &str, source: &str) -> Finished {
    let libraries = std::env::current_exe().unwrap().with_file_name("");
    sandbox.write(HEADER, header);
    sandbox.write("program.c", source);
    let script =
        r#"cc -std=c11 -Wall -Wextra -Werror program.c -L"$0" -lfarfield_kit -lm && LD_LIBRARY_PATH="$0" ./a.out"#;
    Running::start(sandbox.program("sh").args(["-c", script]).arg(libraries)).finish()
}

fn hold(today: &str, golden: &str) -> Finished {
    build_and_run(&Sandbox::new(), today, &Declarations::of(golden).as_demands_on(&Declarations::of(today)))
}

#[test]
fn a_program_built_against_any_releases_header_reads_that_releases_packet_with_todays_library() {
    for release in super::releases() {
        let (sandbox, header) = (Sandbox::new(), fs::read_to_string(release.join(HEADER)).unwrap());
        let _world = packet::publish(&release, &sandbox);
        build_and_run(&sandbox, &header, include_str!("viewer.c")).expect(0, &[]);
    }
}

#[test]
fn every_constant_field_and_function_of_every_releases_header_still_holds() {
    for release in super::releases() {
        hold(&todays_header(), &fs::read_to_string(release.join(HEADER)).unwrap()).expect(0, &[]);
    }
}

#[test]
fn a_header_may_grow_at_the_ends_of_its_structs_and_change_in_no_other_way() {
    let header = todays_header();
    let changed = |from: &str, to: &str| hold(&header.replacen(from, to, 1), &header);
    changed("} FarfieldLine;", "double width;\n} FarfieldLine;").expect(0, &[]);
    for (from, to, told) in [
        ("FARFIELD_LAMP_SPOT 2", "FARFIELD_LAMP_SPOT 3", "it has changed"),
        ("uint32_t mip_count;", "int32_t mip_count;", "it has changed"),
        ("uint32_t mip_count;", "uint32_t depth;\nuint32_t mip_count;", "it has changed"),
        ("} FarfieldLine;", "bool dashed;\n} FarfieldLine;", "it has changed"),
        ("uint32_t milliseconds", "uint64_t milliseconds", "farfield_wait"),
        ("farfield_release_all(", "farfield_let_go(", "farfield_release_all"),
    ] {
        changed(from, to).expect(1, &[told]);
    }
}
