//! Named points at which a test can fail, pause or crash a debug build. Release builds have none.
//!
//! With `SKILLCAR_FAULTS` set to a folder, a file there named after a point says what happens at
//! it: `fail`, `panic`, `abort`, `pause` (until the file goes) or `count`. Each arrival adds a byte
//! to `<point>.reached`.

use std::io;

#[cfg(not(debug_assertions))]
pub fn point(_name: &str) -> io::Result<()> {
    Ok(())
}

#[cfg(debug_assertions)]
pub fn point(name: &str) -> io::Result<()> {
    use std::fs;
    use std::io::Write;

    let Some(folder) = std::env::var_os("SKILLCAR_FAULTS") else { return Ok(()) };
    let order = std::path::Path::new(&folder).join(name);
    let Ok(action) = fs::read_to_string(&order) else { return Ok(()) };
    fs::File::options()
        .create(true)
        .append(true)
        .open(order.with_added_extension("reached"))?
        .write_all(b".")?;
    match action.as_str() {
        "fail" => return Err(io::ErrorKind::StorageFull.into()),
        "panic" => panic!("injected at {name}"),
        "abort" => std::process::abort(),
        "pause" => {
            while order.exists() {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        }
        _ => {}
    }
    Ok(())
}

/// Makes a debug build add each panic to the file that `SKILLCAR_PANICS` names, as one line.
///
/// The server survives most panics, so without this a test could pass over one.
pub fn record_panics() {
    use std::io::Write;

    let Some(log) = std::env::var_os("SKILLCAR_PANICS").filter(|_| cfg!(debug_assertions)) else { return };
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let line = panic.to_string().replace('\n', " ") + "\n";
        let file = std::fs::File::options().create(true).append(true).open(&log);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
        print(panic);
    }));
}
