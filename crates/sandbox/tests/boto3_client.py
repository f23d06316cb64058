"""Drives a sandbox with boto3: boto3_client.py ENDPOINT"""

import io
import json
import os
import sys
import time
import urllib.request

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["NO_PROXY"] = "*"

import boto3
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import ClientError, EventStreamError

ENDPOINT = sys.argv[1]
MODEL = "global.anthropic.claude-haiku-4-5-20251001-v1:0"
SCHEMA = {
    "type": "object",
    "properties": {"summary_ja": {"type": "string"}, "summary_en": {"type": "string"}},
    "required": ["summary_ja", "summary_en"],
    "additionalProperties": False,
}

session = boto3.Session("test", "test", region_name="ap-northeast-1")
runtime, bedrock, s3, sts = (
    session.client(name, endpoint_url=ENDPOINT) for name in ["bedrock-runtime", "bedrock", "s3", "sts"]
)


def article(title):
    return f"<title>{title}</title>\n<body>Rust で検索基盤を作り直した経緯を紹介します。</body>"


def claude_body(title):
    return {
        "anthropic_version": "bedrock-2023-05-31",
        "max_tokens": 1000,
        "messages": [{"role": "user", "content": article(title)}],
        "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}},
    }


def assert_summary(text, title):
    output = json.loads(text)
    assert list(output) == SCHEMA["required"] and title in output["summary_ja"], output


def error_code(call, **arguments):
    try:
        call(**arguments)
    except ClientError as error:
        return error.response["Error"]["Code"]
    raise AssertionError("the call succeeded")


def set_faults(*specs):
    body, headers = json.dumps(specs).encode(), {"content-type": "application/json"}
    urllib.request.urlopen(urllib.request.Request(f"{ENDPOINT}/_sandbox/faults", body, headers, method="PUT"))


def check_converse():
    structure = {"jsonSchema": {"name": "result", "schema": json.dumps(SCHEMA)}}
    request = {
        "modelId": MODEL,
        "messages": [{"role": "user", "content": [{"text": article("会話")}]}],
        "outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}},
    }
    reply = runtime.converse(**request)
    text = reply["output"]["message"]["content"][0]["text"]
    assert_summary(text, "会話")
    assert reply["stopReason"] == "end_turn"

    events = list(runtime.converse_stream(**request)["stream"])
    assert "".join(e["contentBlockDelta"]["delta"]["text"] for e in events if "contentBlockDelta" in e) == text
    assert events[-1]["metadata"]["usage"] == reply["usage"]

    set_faults("stream-error=1")
    try:
        list(runtime.converse_stream(**request)["stream"])
        raise AssertionError("the stream ended well")
    except EventStreamError as error:
        assert error.response["Error"]["Code"] == "modelStreamErrorException"
    assert error_code(runtime.converse, **{**request, "modelId": "nobody.nothing"}) == "ValidationException"


def check_invoke():
    request = {"modelId": MODEL, "body": json.dumps(claude_body("呼び出し"))}
    reply = json.load(runtime.invoke_model(**request)["body"])
    assert_summary(reply["content"][0]["text"], "呼び出し")

    events = [json.loads(e["chunk"]["bytes"]) for e in runtime.invoke_model_with_response_stream(**request)["body"]]
    text = "".join(e["delta"]["text"] for e in events if e["type"] == "content_block_delta")
    assert text == reply["content"][0]["text"]
    assert events[-1]["amazon-bedrock-invocationMetrics"]["outputTokenCount"] == reply["usage"]["output_tokens"]

    counted = runtime.count_tokens(modelId=MODEL.removeprefix("global."), input={"invokeModel": {"body": request["body"]}})
    assert counted["inputTokens"] == reply["usage"]["input_tokens"]


def check_account():
    assert sts.get_caller_identity()["Account"] == "123456789012"
    pages = bedrock.get_paginator("list_inference_profiles").paginate(PaginationConfig={"PageSize": 7})
    profiles = [profile["inferenceProfileId"] for page in pages for profile in page["inferenceProfileSummaries"]]
    assert MODEL in profiles and MODEL.replace("global", "jp") in profiles and len(set(profiles)) == len(profiles)
    [application] = bedrock.list_inference_profiles(typeEquals="APPLICATION")["inferenceProfileSummaries"]
    profile = bedrock.get_inference_profile(inferenceProfileIdentifier=application["inferenceProfileArn"])
    assert MODEL.endswith(profile["models"][0]["modelArn"].split("foundation-model/")[1])
    models = bedrock.list_foundation_models(byProvider="anthropic")["modelSummaries"]
    assert bedrock.get_foundation_model_availability(modelId=models[0]["modelId"])["authorizationStatus"] == "AUTHORIZED"


def check_s3():
    assert s3.head_bucket(Bucket="bucket")["BucketRegion"] == "ap-northeast-1"
    assert s3.get_bucket_location(Bucket="bucket")["LocationConstraint"] == "ap-northeast-1"
    data, key = os.urandom(11 << 20), "files/大きい a+b&c.bin"
    parts = TransferConfig(multipart_threshold=5 << 20, multipart_chunksize=5 << 20)
    s3.upload_fileobj(io.BytesIO(data), "bucket", key, Config=parts)
    copy = io.BytesIO()
    s3.download_fileobj("bucket", key, copy, Config=parts)
    assert copy.getvalue() == data

    s3.put_object(Bucket="bucket", Key="files/empty", Body=b"")
    listed = s3.list_objects_v2(Bucket="bucket", Prefix="files/")["Contents"]
    assert [(o["Key"], o["Size"]) for o in listed] == [("files/empty", 0), (key, len(data))]
    assert error_code(s3.get_object, Bucket="bucket", Key="absent") == "NoSuchKey"

    upload = s3.create_multipart_upload(Bucket="bucket", Key="abandoned")["UploadId"]
    assert [u["UploadId"] for u in s3.list_multipart_uploads(Bucket="bucket")["Uploads"]] == [upload]
    s3.abort_multipart_upload(Bucket="bucket", Key="abandoned", UploadId=upload)
    assert "Uploads" not in s3.list_multipart_uploads(Bucket="bucket")


def check_batch():
    titles = {f"R{n:010}": f"記事その{n}" for n in range(120)}
    lines = (json.dumps({"recordId": id, "modelInput": claude_body(title)}) for id, title in titles.items())
    s3.put_object(Bucket="bucket", Key="in/records.jsonl", Body="\n".join(lines).encode())
    arn = bedrock.create_model_invocation_job(
        jobName="from-boto3",
        roleArn="arn:aws:iam::123456789012:role/batch",
        modelId=MODEL,
        inputDataConfig={"s3InputDataConfig": {"s3Uri": "s3://bucket/in/"}},
        outputDataConfig={"s3OutputDataConfig": {"s3Uri": "s3://bucket/out/"}},
    )["jobArn"]
    while "endTime" not in (job := bedrock.get_model_invocation_job(jobIdentifier=arn)):
        time.sleep(0.1)
    assert (job["status"], job["successRecordCount"]) == ("Completed", 120), job
    [listed] = bedrock.list_model_invocation_jobs(nameContains="boto3", submitTimeBefore=job["endTime"])[
        "invocationJobSummaries"
    ]
    assert listed["jobArn"] == arn

    for line in s3.get_object(Bucket="bucket", Key=f"out/{arn[-12:]}/records.jsonl.out")["Body"].iter_lines():
        record = json.loads(line)
        assert_summary(record["modelOutput"]["content"][0]["text"], titles.pop(record["recordId"]))
    assert not titles


def remove_objects():
    pages = s3.get_paginator("list_objects_v2").paginate(Bucket="bucket", PaginationConfig={"PageSize": 2})
    keys = [{"Key": o["Key"]} for page in pages for o in page["Contents"]]
    assert len(s3.delete_objects(Bucket="bucket", Delete={"Objects": keys})["Deleted"]) == 5


for step in [check_converse, check_invoke, check_account, check_s3, check_batch, remove_objects]:
    step()
    print(f"{step.__name__}: ok")
