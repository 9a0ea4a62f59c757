//! The names in an ELF file. Intel HEX has none.

use std::ops::Range;

use cpp_demangle::DemangleOptions;
use object::{LittleEndian, Object, ObjectSymbol, SymbolKind, read::elf::ElfFile32};

#[derive(Debug, Default)]
pub(super) struct Symbols {
    functions: Vec<(Range<u64>, String)>,
    /// Where `malloc` keeps the end of its heap.
    pub heap_pointer: Option<u16>,
}

impl Symbols {
    pub fn of(bytes: &[u8]) -> Self {
        let Ok(file) = ElfFile32::<LittleEndian>::parse(bytes) else { return Self::default() };
        let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text).filter_map(|symbol| {
            Some((symbol.address()..symbol.address() + symbol.size(), symbol.name().ok()?.to_owned()))
        });
        let heap_pointer = file.symbol_by_name("__brkval").map(|symbol| symbol.address() as u16);
        Self { functions: functions.collect(), heap_pointer }
    }

    /// Words for an address, such as "in delay(), near address 0x01a4".
    pub fn describe(&self, address: u32) -> String {
        let near = format!("near address {address:#06x}");
        let Some((_, symbol)) = self.functions.iter().find(|(span, _)| span.contains(&address.into())) else {
            return near;
        };
        // The optimiser adds endings such as `.constprop.3`.
        let symbol = symbol.split('.').next().unwrap_or_default();
        let plain = DemangleOptions::new().no_params().no_return_type();
        let name = cpp_demangle::Symbol::new(symbol).ok().and_then(|name| name.demangle(&plain).ok());
        match name.as_deref().unwrap_or(symbol) {
            "main" => format!("in setup() or loop(), {near}"),
            name => format!("in {}(), {near}", name.escape_debug()),
        }
    }
}
