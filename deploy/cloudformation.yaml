# The statements are those that `katachi doctor` prints, except that the models are a pattern.
AWSTemplateFormatVersion: "2010-09-09"
Description: The bucket, role and policy that Katachi needs for Amazon Bedrock in this Region

Parameters:
  Models:
    Type: String
    Default: anthropic.claude-*
    AllowedPattern: "[a-z0-9.:*-]+"
    Description: The foundation models that may be called, as an id without a prefix such as global. A star matches anything.
  CallerRoleName:
    Type: String
    Default: ""
    AllowedPattern: '[\w+=,.@-]{0,64}'
    Description: An existing role that Katachi runs as. Leave it empty to attach the policy yourself.

Conditions:
  HasCallerRole: !Not [!Equals [!Ref CallerRoleName, ""]]

Resources:
  Bucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault:
              SSEAlgorithm: AES256
      OwnershipControls:
        Rules:
          - ObjectOwnership: BucketOwnerEnforced
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      # Files never expire: one that Katachi has not read yet holds results that are paid for.
      LifecycleConfiguration:
        Rules:
          - Status: Enabled
            AbortIncompleteMultipartUpload:
              DaysAfterInitiation: 7

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: RequireTls
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource:
              - !Sub ${Bucket.Arn}
              - !Sub ${Bucket.Arn}/*
            Condition:
              Bool:
                aws:SecureTransport: "false"

  BatchRole:
    Type: AWS::IAM::Role
    Properties:
      Description: Assumed by Bedrock to run Katachi batch jobs
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: bedrock.amazonaws.com
            Action: sts:AssumeRole
            Condition:
              StringEquals:
                aws:SourceAccount: !Sub ${AWS::AccountId}
              ArnLike:
                aws:SourceArn: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:model-invocation-job/*
      Policies:
        - PolicyName: katachi
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Invoke
                Effect: Allow
                Action:
                  - bedrock:InvokeModel
                Resource:
                  - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/${Models}
                  - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*
                  - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:application-inference-profile/*
                  - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/*
              - Sid: Files
                Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                Resource:
                  - !Sub ${Bucket.Arn}/katachi/*
              - Sid: ListFiles
                Effect: Allow
                Action:
                  - s3:ListBucket
                Resource:
                  - !Sub ${Bucket.Arn}

  CallerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: For the identity that Katachi runs as
      Roles: !If [HasCallerRole, [!Ref CallerRoleName], !Ref "AWS::NoValue"]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # A call through a profile must also be allowed on its model, so `Models` bounds them all.
          - Sid: Invoke
            Effect: Allow
            Action:
              - bedrock:InvokeModel
              - bedrock:InvokeModelWithResponseStream
              - bedrock:CountTokens
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/${Models}
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:application-inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/*
          - Sid: ReadProfiles
            Effect: Allow
            Action:
              - bedrock:GetInferenceProfile
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:application-inference-profile/*
          - Sid: List
            Effect: Allow
            Action:
              - bedrock:ListInferenceProfiles
              - bedrock:ListModelInvocationJobs
            Resource: ["*"]
          - Sid: CreateJobs
            Effect: Allow
            Action:
              - bedrock:CreateModelInvocationJob
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/${Models}
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:application-inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:model-invocation-job/*
          - Sid: FollowJobs
            Effect: Allow
            Action:
              - bedrock:GetModelInvocationJob
              - bedrock:StopModelInvocationJob
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:model-invocation-job/*
          - Sid: PassRole
            Effect: Allow
            Action:
              - iam:PassRole
            Resource:
              - !Sub ${BatchRole.Arn}
            Condition:
              StringEquals:
                iam:PassedToService: bedrock.amazonaws.com
          - Sid: Files
            Effect: Allow
            Action:
              - s3:PutObject
              - s3:GetObject
              - s3:DeleteObject
              - s3:AbortMultipartUpload
            Resource:
              - !Sub ${Bucket.Arn}/katachi/*
          - Sid: ListFiles
            Effect: Allow
            Action:
              - s3:ListBucket
            Resource:
              - !Sub ${Bucket.Arn}
            Condition:
              StringLike:
                s3:prefix: katachi/*
          - Sid: ListUploads
            Effect: Allow
            Action:
              - s3:ListBucketMultipartUploads
            Resource:
              - !Sub ${Bucket.Arn}

Outputs:
  S3Uri:
    Description: KATACHI_S3_URI
    Value: !Sub s3://${Bucket}/katachi
  RoleArn:
    Description: KATACHI_ROLE_ARN
    Value: !GetAtt BatchRole.Arn
  CallerPolicyArn:
    Description: Attach it to the identity that Katachi runs as
    Value: !Ref CallerPolicy
