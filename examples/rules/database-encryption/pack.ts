// A production database is encrypted, also if the tag that says so is secret.

import { Outputs, pack, t, transform } from "inlay-sdk";

const encrypt = transform({
  name: "encrypt",
  summary: "Encrypts each database that is tagged for production",
  types: ["aws:rds*:Instance", "aws:rds*:Cluster"],
  // It is named here, so that adding it after reading a secret gives nothing more away than that it was added.
  adds: ["storageEncrypted"],
  run(database) {
    const stage = database.prop("tags.stage", t.string().optional());
    const encrypted = stage.map((stage) => (stage === "production" ? true : undefined));
    return new Outputs().setIfSome("storageEncrypted", encrypted);
  },
});

export default pack({ name: "database-encryption", version: "1.0.0", transforms: [encrypt] });
