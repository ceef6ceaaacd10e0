"""A provider whose resources' outputs are their inputs. It stands in for AWS's, which needs a cloud."""

import json
from concurrent.futures import ThreadPoolExecutor

import grpc
from google.protobuf.empty_pb2 import Empty
from pulumi.runtime.proto import plugin_pb2, provider_pb2, provider_pb2_grpc

# The protocol names the methods, and documents them.
# ruff: noqa: N802, D102

ANY = {"$ref": "pulumi.json#/Any"}
TYPES = [
    "s3/bucket:Bucket",
    "autoscaling/group:Group",
    "iam/role:Role",
    "iam/rolePolicyAttachment:RolePolicyAttachment",
]
PROPERTIES = dict.fromkeys(["tags", "managedPolicyArns", "role", "id"], ANY)
SCHEMA = {
    "name": "aws",
    "version": "7.0.0",
    "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
    "provider": {"inputProperties": {"defaultTags": ANY, "secretKey": ANY}},
    "resources": {f"aws:{name}": {"inputProperties": PROPERTIES, "properties": PROPERTIES} for name in TYPES},
}


class Echo(provider_pb2_grpc.ResourceProviderServicer):
    """The methods of the protocol that a deployment of plain resources calls."""

    def GetPluginInfo(self, request, context):
        return plugin_pb2.PluginInfo(version=SCHEMA["version"])

    def GetSchema(self, request, context):
        return provider_pb2.GetSchemaResponse(schema=json.dumps(SCHEMA))

    def Configure(self, request, context):
        return provider_pb2.ConfigureResponse(acceptSecrets=True)

    def Check(self, request, context):
        return provider_pb2.CheckResponse(inputs=request.news)

    CheckConfig = Check

    def Diff(self, request, context):
        return provider_pb2.DiffResponse()

    DiffConfig = Diff

    def Create(self, request, context):
        return provider_pb2.CreateResponse(id="echo", properties=request.properties)

    def Update(self, request, context):
        return provider_pb2.UpdateResponse(properties=request.news)

    def Cancel(self, request, context):
        return Empty()


server = grpc.server(ThreadPoolExecutor())
provider_pb2_grpc.add_ResourceProviderServicer_to_server(Echo(), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
print(port, flush=True)
server.wait_for_termination()
