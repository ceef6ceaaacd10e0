//! Charts that inlay downloads to render them itself.

use super::{config_map, project};
use crate::support::chart_server::ChartServer;
use crate::support::stack::Stack;

/// For `me` and `hunter2`.
const LOGIN: &str = "Basic bWU6aHVudGVyMg==";

fn serve(stack: &Stack, authorization: Option<&str>) -> ChartServer {
    stack.write("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\nappVersion: v1\n").unwrap();
    stack.run(stack.command("helm").args(["package", "chart"])).unwrap().succeeds();
    let archive = std::fs::read(stack.project().join("web-1.0.0.tgz")).unwrap();
    ChartServer::start("web", "1.0.0", archive, authorization).unwrap()
}

#[test]
fn inlay_downloads_a_chart_once_from_a_repository_or_a_registry() {
    let web = "  site:
    type: kubernetes:helm.sh/v4:Chart
    properties: {SOURCE, version: 1.0.0, values: {workerProcesses: '${first.id}'}}
    options: {provider: '${files}'}
";
    let stack = project("transforms: [{uses: chart-outputs}]", &(config_map("first", "{}", "{}") + web));
    let program = stack.read("Pulumi.yaml");
    let (open, guarded) = (serve(&stack, None), serve(&stack, Some(LOGIN)));
    let added = ["repo", "add", "known", &format!("http://{}", open.address)];
    stack.run(stack.command("helm").args(added)).unwrap().succeeds();
    let login = "username: me, password: {fn::secret: hunter2}";
    let with_password = format!("chart: web, repositoryOpts: {{repo: 'http://{}', {login}}}", guarded.address);
    for (server, source) in [
        (&guarded, with_password.clone()),
        (&open, "chart: known/web".to_owned()),
        (&open, format!("chart: 'oci://{}/web', plainHttp: true", open.address)),
    ] {
        stack.write("Pulumi.yaml", program.replace("SOURCE", &source)).unwrap();
        stack.inlay(&["preview"]).succeeds().says("site:default/site").never_says("hunter2");
        assert_eq!(server.take_downloads(), 1, "{source}");
        // The other is the real provider's.
        stack.preview().succeeds().says("site:default/site").never_says("hunter2");
        assert_eq!(server.take_downloads(), 2, "{source}");
    }

    let registry = format!("chart: 'oci://{}/web', plainHttp: true, repositoryOpts: {{{login}}}", guarded.address);
    stack.write("Pulumi.yaml", program.replace("SOURCE", &registry)).unwrap();
    stack.inlay(&["preview"]).succeeds().says("site:default/site");

    stack.write("Pulumi.yaml", program.replace("SOURCE", &with_password.replace("hunter2", "hunter3"))).unwrap();
    for preview in [stack.inlay(&["preview"]), stack.preview()] {
        preview.succeeds().says("its chart cannot be downloaded").says("401").never_says("hunter3");
    }
}
