//! The settings for an engine whose build is not found without them. Each command means the same
//! to `sh` and to `cmd`.

use std::path::{Path, PathBuf};

use elomill_proto::internal::is_aside;
use serde_json::{Value, json};

use crate::recipe::{Files, likeliest, word};

/// An object of the keys of `elomill.toml` that are to be set. A null sets nothing.
pub fn propose(files: &Files) -> Option<Value> {
    let languages: [fn(&Files) -> Option<Value>; 4] = [zig, dotnet, java, python];
    languages.iter().find_map(|language| language(files))
}

fn root() -> &'static Path {
    Path::new("")
}

fn first<'a>(programs: impl Iterator<Item = (&'a Path, String)>) -> Option<&'a Path> {
    likeliest(programs).first().copied()
}

fn with_texts<'a>(files: &Files<'a>, extension: &str) -> Vec<(&'a Path, String)> {
    let paths = files.with_extension(root(), extension);
    paths.map(|path| (path, files.text(path))).collect()
}

fn zig(files: &Files) -> Option<Value> {
    let scripts = files.under(root()).filter(|it| it.ends_with("build.zig"));
    let folder = first(scripts.map(|path| (path, String::new())))?.parent()?;
    let manifest = files.text(&folder.join("build.zig.zon"));
    let has_url = (manifest.lines()).any(|line| line.trim_start().starts_with(".url"));
    Some(json!({
        "folder": folder.to_str().filter(|name| !name.is_empty()),
        "command": "zig build --release=fast",
        "binary": "*",
        "needs-network": has_url.then_some(true),
        "tools": ["zig>=0.12"],
    }))
}

fn dotnet(files: &Files) -> Option<Value> {
    let projects = with_texts(files, "csproj");
    let programs = projects.iter().filter_map(|(path, text)| {
        let folder = path
            .parent()
            .filter(|_| text.contains("Exe</OutputType>"))?;
        let sources = files.with_extension(folder, "cs");
        let code = sources.map(|source| files.text(&folder.join(source)));
        Some((*path, code.collect()))
    });
    let project = first(programs)?;
    let text = files.text(project);
    let element = |name: &str| text.split(&format!("<{name}>")).nth(1)?.split('<').next();
    let name = element("AssemblyName").or(project.file_stem()?.to_str())?;
    let version = element("TargetFramework").and_then(|it| it.strip_prefix("net"));
    let version = version.filter(|it| it.contains('.') && it.parse::<f32>().is_ok());
    let has_packages =
        (projects.iter()).any(|(path, text)| !is_aside(path) && text.contains("<PackageReference"));
    // MSBuild's further processes and the compiler's server need sockets, which the sandbox refuses.
    let flags = "-c Release -o out -m:1 -p:UseSharedCompilation=false -p:UseAppHost=false";
    Some(json!({
        "command": format!("dotnet build {} {flags}", word(project)?),
        "run": format!("dotnet {}", word(format!("out/{name}.dll").as_ref())?),
        "needs-network": has_packages.then_some(true),
        "tools": [version.map_or("dotnet".to_owned(), |it| format!("dotnet>={it}"))],
    }))
}

fn java(files: &Files) -> Option<Value> {
    let sources = with_texts(files, "java").into_iter();
    let main = first(sources.filter(|(_, text)| text.contains("void main(")))?;
    let text = files.text(main);
    let package = (text.lines()).find_map(|it| it.strip_prefix("package ")?.split(';').next());
    let mut class: Vec<_> = package.iter().flat_map(|it| it.trim().split('.')).collect();
    class.push(main.file_stem()?.to_str()?);
    let sources = main.ancestors().nth(class.len())?;
    // The classes are put among the resources, since systems differ in how they join a class path.
    let resources = sources.with_file_name("resources");
    let has_resources = files.under(&resources).next().is_some();
    let classes = word(if has_resources { &resources } else { sources })?;
    let (sources, main) = (word(sources)?, word(main)?);
    let class = word(class.join(".").as_ref())?;
    Some(json!({
        "command": format!("javac -encoding UTF-8 -d {classes} -sourcepath {sources} {main}"),
        // The default collector's threads would take the cores of other games.
        "run": format!("java -XX:+UseSerialGC -cp {classes} {class}"),
        "tools": ["javac", "java"],
    }))
}

fn python(files: &Files) -> Option<Value> {
    let sources = with_texts(files, "py");
    // Engines in other languages have scripts too, but those do not introduce themselves.
    (sources.iter()).find(|(path, text)| !is_aside(path) && text.contains("id name"))?;
    let programs = sources.iter().filter_map(|(path, text)| {
        let is_program = text.contains("__main__") || path.file_stem()?.to_str()?.contains("main");
        // A program often leaves the protocol to a module that it imports.
        let modules = sources.iter().filter(|(module, _)| {
            imports(text).any(|name| module.file_stem().is_some_and(|stem| stem == name))
        });
        let whole = || modules.fold(text.clone(), |whole, (_, text)| whole + text);
        is_program.then(|| (*path, whole()))
    });
    let main = first(programs).or_else(|| first(sources.iter().cloned()))?;
    let is_package = |folder: &&Path| files.has(&folder.join("__init__.py"));
    let folder = main.ancestors().skip(1).find(|it| !is_package(it));
    let folder = folder.unwrap_or(root());
    let inner = main.strip_prefix(folder).ok()?;
    let start = if main.parent() == Some(folder) {
        word(inner)?
    } else {
        format!("-m {}", word(&inner.with_extension(""))?.replace('/', "."))
    };
    let requirements = folder.ancestors().enumerate().find_map(|(up, above)| {
        let path = PathBuf::from("../".repeat(up) + "requirements.txt");
        word(&path).filter(|_| files.has(&above.join("requirements.txt")))
    });
    let imports_chess = (sources.iter()).any(|(path, text)| {
        path.parent() == main.parent() && imports(text).any(|name| name == "chess")
    });
    let packages = requirements.map(|path| format!("-r {path}"));
    let packages = packages.or(imports_chess.then(|| "chess".to_owned()));
    Some(json!({
        "folder": folder.to_str().filter(|name| !name.is_empty()),
        "needs-network": packages.is_some().then_some(true),
        "command": packages.map(|it| format!("python3 -m pip install --target . {it}")),
        "run": format!("python3 -u {start}"),
        "tools": ["python3"],
    }))
}

/// The names in a Python file's top-level imports.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("from ");
    (text.lines().filter(is_import)).flat_map(|line| line.split([' ', '.', ',']))
}
