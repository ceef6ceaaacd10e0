//! Keys and texts that have a meaning of their own to Pulumi's engine.

/// The key that makes the engine read a map as an asset, a secret, an output or a reference.
pub const SIGNATURE_KEY: &str = "4dabf18193072939515e22adb298388d";

/// Text that the engine reads as an unknown: the plain one, then the six typed ones.
pub const UNKNOWN_SENTINELS: [&str; 7] = [
    "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
];
