package io.icemirror.core.storage;

import io.icemirror.core.model.MirrorException;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;

/**
 * The AWS SDK's usual search for credentials and a region, less its probe of the EC2 metadata
 * address. The SDK's own switch for that is global, and would affect a cluster's other jobs.
 */
public final class AwsIdentity {
  private AwsIdentity() {}

  /** Adds to Iceberg's S3 properties whatever would otherwise send the SDK probing. */
  public static void complete(Map<String, String> properties) {
    if (!properties.containsKey("s3.access-key-id")) {
      properties.putIfAbsent("client.credentials-provider", Credentials.class.getName());
    }
    properties.computeIfAbsent("client.region", key -> region());
  }

  private static String region() {
    try {
      return new AwsRegionProviderChain(
              new SystemSettingsRegionProvider(), new AwsProfileRegionProvider())
          .getRegion()
          .id();
    } catch (SdkClientException e) {
      return "us-east-1";
    }
  }

  /** Iceberg loads this by name. */
  public static final class Credentials implements AwsCredentialsProvider {
    private final AwsCredentialsProvider chain =
        AwsCredentialsProviderChain.of(
            SystemPropertyCredentialsProvider.create(),
            EnvironmentVariableCredentialsProvider.create(),
            WebIdentityTokenFileCredentialsProvider.create(),
            ProfileCredentialsProvider.create(),
            ContainerCredentialsProvider.builder().build());

    public static AwsCredentialsProvider create() {
      return new Credentials();
    }

    @Override
    public AwsCredentials resolveCredentials() {
      try {
        return chain.resolveCredentials();
      } catch (SdkClientException e) {
        throw new MirrorException(
            MirrorException.Kind.NEEDS_ACTION,
            "Found no credentials for S3. Set the properties s3.access-key-id and s3.secret-access-key, or the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. docs/storage.md says how to use an instance profile.",
            e);
      }
    }
  }
}
