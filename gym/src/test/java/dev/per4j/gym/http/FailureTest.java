package dev.per4j.gym.http;

import static dev.per4j.gym.http.MockServer.HTML_500;
import static dev.per4j.gym.http.MockServer.raw;
import static dev.per4j.gym.http.MockServer.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.per4j.gym.http.MockServer.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(600)
class FailureTest {
  static Stream<Arguments> brokenSteps() {
    return Stream.of(
        arguments("closed the connection without a reply", raw("", false)),
        arguments("HTTP 500, an HTML page", HTML_500),
        arguments("expected JSON, but got an HTML page", status(200, "<html>Log in</html>")),
        arguments("expected JSON, but got {", status(200, "{'observation':[1,")),
        arguments(
            "HTTP 400, Instance_id a unknown", status(400, "{'message':'Instance_id a unknown'}")),
        arguments("HTTP 404, Instance not found", status(404, "{'detail':'Instance not found'}")),
        arguments("HTTP 308", status(308, "")),
        arguments("not HTTP", raw("SSH-2.0\r\n".repeat(20), false)),
        arguments("Premature end", raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{", false)),
        arguments("observation[1] must be a finite float, but is NaN", step("[0,NaN]", "1")),
        arguments("observation[0] must be a finite float", step("[1e100,0]", "1")),
        arguments("reward must be a finite float, but is Infinity", step("[0,0]", "Infinity")),
        arguments("observation must be of shape [2]", step("[0,0,0]", "1")),
        arguments("reward must be a number, but is missing", step("[0,0]", "null")),
        arguments("longer than 64 MB", endless(new byte[1 << 16], 0)));
  }

  private static Reply step(String observation, String reward) {
    return status(200, "{'done':false,'observation':" + observation + ",'reward':" + reward + "}");
  }

  private static Reply endless(byte[] chunk, int pauseMillis) {
    return out -> {
      raw("HTTP/1.0 200 OK\r\n\r\n", true).write(out);
      while (true) {
        out.write(chunk);
        Thread.sleep(pauseMillis);
      }
    };
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("brokenSteps")
  void brokenStepIsOneClearErrorAndIsNotSentAgain(String cause, Reply reply) throws IOException {
    assertStepFails(cause, reply, Duration.ofSeconds(30));
  }

  @Test
  void silentServerTimesOut() throws IOException {
    assertStepFails("no complete reply within 700 ms", raw("", true), Duration.ofMillis(700));
  }

  @Test
  void tricklingReplyTimesOut() throws IOException {
    assertStepFails("no complete reply", endless(new byte[1], 20), Duration.ofMillis(700));
  }

  private static void assertStepFails(String cause, Reply reply, Duration timeout)
      throws IOException {
    try (var server = MockServer.original().on("POST a/step/", reply)) {
      try (var env = new GymClient(server.url(), timeout).create("Task-v0")) {
        env.reset();
        assertThatExceptionOfType(GymException.class)
            .isThrownBy(() -> env.step(0))
            .withMessageStartingWith("POST " + server.url() + "/v1/envs/a/step/ failed: ")
            .withMessageContaining(cause);
        assertThatIllegalStateException().isThrownBy(() -> env.step(0));
      }
      assertThat(server.requestsTo("POST a/step/")).hasSize(1);
      assertThat(server.requestsTo("POST a/close/")).hasSize(1);
    }
  }

  @Test
  void serverThatIsDownIsNamed() throws IOException {
    var server = MockServer.original();
    server.close();
    assertThatExceptionOfType(GymException.class)
        .isThrownBy(() -> new GymClient(server.url()).create("Task-v0"))
        .withMessageStartingWith("POST " + server.url() + "/v1/envs/ failed: ");
  }

  @Test
  void instanceIsRemovedFromAServerThatHangsUpAfterAnError() throws IOException {
    try (var server = MockServer.gymnasium().on("POST a/step/", out -> !HTML_500.write(out))) {
      try (var env = new GymClient(server.url()).create("Task-v0")) {
        env.reset();
        assertThatExceptionOfType(GymException.class).isThrownBy(() -> env.step(0));
      }
      assertThat(server.requestsTo("DELETE a/")).hasSize(1);
    }
  }

  @Test
  void maskMayHaveAnyShapeButNoOtherSize() throws IOException {
    try (var server = MockServer.original();
        var env = new GymClient(server.url()).create("Task-v0")) {
      env.reset();
      server.on("POST a/reset/", "{'observation':[0,0],'info':{'action_mask':[[1,0]]}}");
      env.reset();
      assertThat(env.legalActions()).containsExactly(true, false);
      server.on("POST a/reset/", "{'observation':[0,0],'info':{'action_mask':[1]}}");
      assertThatExceptionOfType(GymException.class)
          .isThrownBy(env::reset)
          .withMessageContaining("action_mask must be one value for each of 2 actions");
    }
  }

  @Test
  void masksThatBeginLateAreNotIgnored() throws IOException {
    try (var server = MockServer.original();
        var env = new GymClient(server.url()).create("Task-v0")) {
      assertThat(env.hasMasks()).isFalse();
      server.on("POST a/reset/", "{'observation':[0,0],'info':{'action_mask':[1,0]}}");
      env.reset();
      assertThatIllegalStateException()
          .isThrownBy(() -> env.step(1))
          .withMessageContaining("action_mask");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xmx16m", "-Xmx128m"})
  void replyThatOverwhelmsTheHeapNamesTheRemedy(String heap) throws Exception {
    Reply huge = status(200, "{'observation':[" + "0.5,".repeat(4_000_000) + "0]}");
    try (var server = MockServer.original().on("POST a/reset/", huge)) {
      Process child = startForgetful(heap, server);
      assertThat(child.errorReader().lines().toList())
          .anyMatch(line -> line.matches(".*GymException.*too large.*raise -Xmx.*"));
      assertThat(server.requestsTo("POST a/close/")).hasSize(1);
    }
  }

  @Test
  void longTextIsNotBlamedOnTheHeap() throws IOException {
    Reply reply = status(200, "{'observation':[1,2],'info':'" + "a".repeat(21_000_000) + "'}");
    try (var server = MockServer.original().on("POST a/reset/", reply);
        var env = new GymClient(server.url()).create("Task-v0")) {
      assertThat(env.reset()).containsExactly(1, 2);
    }
  }

  private static Process startForgetful(String heap, MockServer server) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    return new ProcessBuilder(java, heap, "-cp", classPath, Forgetful.class.getName(), server.url())
        .start();
  }

  @Test
  void instanceThatCannotBeUsedIsRemoved() throws IOException {
    try (var server = MockServer.gymnasium().on("GET a/observation_space/", "{'name':'Graph'}")) {
      assertThatExceptionOfType(GymException.class)
          .isThrownBy(() -> new GymClient(server.url()).create("Task-v0"))
          .withMessageContaining("but is Graph");
      assertThat(server.requestsTo("DELETE a/")).hasSize(1);
    }
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "destroy() runs no shutdown hooks there")
  void instanceIsRemovedWhenTheProcessIsTerminated() throws Exception {
    try (var server = MockServer.original()) {
      Process child = startForgetful("-Xmx64m", server);
      assertThat(child.inputReader().readLine()).isEqualTo("Task-v0");
      child.destroy();
      child.waitFor();
      assertThat(server.requestsTo("POST a/close/")).hasSize(1);
    }
  }

  static final class Forgetful {
    private Forgetful() {}

    public static void main(String[] args) throws InterruptedException {
      System.out.println(new GymClient(args[0]).create("Task-v0"));
      Thread.sleep(60_000);
    }
  }
}
