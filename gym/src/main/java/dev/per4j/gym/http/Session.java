package dev.per4j.gym.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.jspecify.annotations.Nullable;

/** JSON calls to the routes under {@code /v1/envs/}. Every failure is a {@link GymException}. */
final class Session implements AutoCloseable {
  private static final String ROOT = "/v1/envs/";
  private static final int MAX_MESSAGE_CHARACTERS = 10_000;
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  // A parsed number takes up to 40 bytes. Stopping early leaves other threads their memory.
  private static final long MAX_TOKENS = HEAP / 100;

  // Python writes bare NaN and Infinity. Reading them lets the error say which value it was.
  private static final JSON CODEC =
      JSON.builder(
              JsonFactory.builder()
                  .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                  .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxTokenCount(MAX_TOKENS)
                          .maxStringLength(Connection.MAX_REPLY_BYTES)
                          .build())
                  .build())
          .enable(JSON.Feature.WRITE_NULL_PROPERTIES)
          .build();

  private final Address address;
  private final Connection connection;
  private Duration timeout;

  Session(Address address, Duration timeout) {
    this(address, timeout, new Connection(address));
  }

  private Session(Address address, Duration timeout, Connection connection) {
    this.address = address;
    this.timeout = timeout;
    this.connection = connection;
  }

  /** Returns this session with the time for a call that does the work of several. */
  Session withTimeFor(int calls) {
    return new Session(address, timeout.multipliedBy(calls), connection);
  }

  boolean hasSameServer(Session other) {
    return address.equals(other.address);
  }

  void shortenTimeout(Duration limit) {
    timeout = timeout.compareTo(limit) < 0 ? timeout : limit;
  }

  /** The reader throws {@link IllegalArgumentException} at a reply that it cannot use. */
  <T> T call(
      String method, String route, @Nullable Map<String, ?> body, Function<Map<?, ?>, T> reader) {
    try {
      byte[] json = body == null ? null : CODEC.asBytes(body);
      Connection.Response response = connection.send(method, ROOT + route, json, timeout);
      Map<?, ?> reply = response.binary() ? parseBinary(response.body()) : parse(response.body());
      if (response.status() / 100 != 2) {
        throw failure(method, route, refusal(response, reply), response.status(), null);
      } else if (reply == null) {
        throw failure(method, route, "expected JSON, but got " + text(response), 0, null);
      }
      return reader.apply(reply);
    } catch (IOException | IllegalArgumentException | OutOfMemoryError e) {
      throw failure(method, route, explain(e), 0, e);
    }
  }

  private static @Nullable Map<?, ?> parse(byte[] body) throws StreamConstraintsException {
    try {
      return body.length == 0 ? Map.of() : CODEC.anyFrom(body) instanceof Map<?, ?> m ? m : null;
    } catch (StreamConstraintsException e) {
      throw e;
    } catch (IOException e) {
      return null;
    }
  }

  /** A line of JSON, and then raw bytes, which the result holds as a buffer under "bytes". */
  private static Map<?, ?> parseBinary(byte[] body) throws IOException {
    var bytes = ByteBuffer.wrap(body);
    while (bytes.hasRemaining() && bytes.get() != '\n') {}
    Map<String, Object> reply = CODEC.mapFrom(Arrays.copyOf(body, bytes.position()));
    reply.put("bytes", bytes);
    return reply;
  }

  private static String refusal(Connection.Response response, @Nullable Map<?, ?> reply) {
    Object reason =
        reply == null ? null : reply.get(reply.containsKey("detail") ? "detail" : "message");
    return "HTTP " + response.status() + ", " + (reason == null ? text(response) : reason);
  }

  private static String text(Connection.Response response) {
    byte[] body = response.body();
    String text = new String(body, 0, Math.min(body.length, Values.EXCERPT), UTF_8).strip();
    return text.startsWith("<") ? "an HTML page" : text.isEmpty() ? "an empty reply" : text;
  }

  private static String explain(Throwable e) {
    if (e instanceof OutOfMemoryError || e instanceof StreamConstraintsException) {
      return "the reply is too large for a heap of %s MB; raise -Xmx, or have the task send less"
          .formatted(HEAP >> 20);
    } else if (e instanceof ConnectException) {
      return "cannot connect; is the server running?";
    } else if (e instanceof UnknownHostException) {
      return "unknown host";
    } else if (e instanceof NoHttpResponseException) {
      return "the server closed the connection without a reply";
    }
    return Objects.requireNonNullElse(e.getMessage(), e.toString());
  }

  private GymException failure(
      String method, String route, String why, int status, @Nullable Throwable cause) {
    String message = method + " " + address + ROOT + route + " failed: " + why;
    return new GymException(Values.quote(message, MAX_MESSAGE_CHARACTERS), status, cause);
  }

  @Override
  public void close() {
    connection.close();
  }
}
