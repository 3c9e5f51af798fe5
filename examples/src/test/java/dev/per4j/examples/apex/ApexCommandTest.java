package dev.per4j.examples.apex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.per4j.agent.training.RunFolder;
import dev.per4j.agent.training.RunFolder.Table;
import dev.per4j.agent.training.Settings;
import dev.per4j.examples.cli.Main;
import dev.per4j.examples.run.Score;
import dev.per4j.io.LockFile;
import dev.per4j.replay.Field;
import dev.per4j.replay.ReplayBuffer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mostly on threads. The script .ci/cluster-failures runs the commands that start a cluster. */
@Timeout(600)
class ApexCommandTest {
  @TempDir Path dir;

  private final StringWriter output = new StringWriter();

  private int run(String words, Object... more) {
    return Main.commandLine()
        .setOut(new PrintWriter(output, true))
        .setErr(new PrintWriter(output, true))
        .execute(
            Stream.concat(Stream.of(words.split(" ")), Stream.of(more).map(Object::toString))
                .toArray(String[]::new));
  }

  @Test
  void runTakesTrainsOptionsAndResumesByItsRules() throws Exception {
    String options = "--env acrobot-V1 --steps 3e3 --capacity 5000 --hidden 8 --actors 2";
    assertThat(run("apex " + options + " --seed 1 --out", dir)).isZero();
    RunFolder folder = new RunFolder(dir);
    assertThat(dir.toFile().list()).contains("metrics.csv", "evaluations.csv", "checkpoint.bin");
    byte[] model = Files.readAllBytes(folder.model());
    assertThat(run("apex --out", dir)).isEqualTo(2);
    assertThat(run("apex --resume --seed 2 --out", dir)).isEqualTo(2);
    assertThat(run("apex --resume --shards 1 --out", dir)).isEqualTo(2);
    assertThat(run("train --resume --out", dir)).isEqualTo(2);
    assertThat(run("apex --resume --out", dir)).isZero();
    assertThat(folder.model()).hasBinaryContent(model);

    assertThat(run("apex --resume --steps 4000 --out", dir)).isZero();
    Map<String, Object> summary = folder.summary();
    assertThat(summary)
        .containsEntry("resumedAtStep", 3000)
        .containsEntry("steps", 4000)
        .containsEntry("actors", 2);
    assertThat(folder.settings().orElseThrow().capacity()).isEqualTo(5000);
    assertThat(Files.readAllLines(folder.file(Table.EPISODES)))
        .hasSize((int) summary.get("episodes") + 1);
    assertThat(run("evaluate", dir)).isZero();
    assertThat(output.toString())
        .contains("Mean return " + Score.rounded((double) summary.get("meanReturn")));
  }

  @Test
  void killedRunOfFormatOneTakesTheOptionsThatItDidNotRecord() throws Exception {
    try (var saved = getClass().getResourceAsStream("learner-format-1.bin")) {
      Files.copy(saved, dir.resolve("learner.bin"));
    }
    assertThat(run("apex --resume --steps 1 --capacity 7000 --keep-going --out", dir)).isZero();
    assertThat(new RunFolder(dir).settings().orElseThrow().capacity()).isEqualTo(7000);
    assertThat(new RunFolder(dir).summary())
        .containsEntry("seed", 214770)
        .containsEntry("resumedAtStep", 14572);
  }

  @Test
  void finishedRunOfFormatOneGoesOnWithItsOptions() throws Exception {
    PathUtils.copyDirectory(Path.of("src/test/resources/format-1/apex-run"), dir);
    var folder = new RunFolder(dir);
    List<String> episodes = Files.readAllLines(folder.file(Table.EPISODES));
    assertThat(run("apex --resume --capacity 6000 --out", dir)).isEqualTo(2);
    assertThat(run("apex --resume --steps 3500 --out", dir)).isZero();
    assertThat(run("apex --resume --steps 5000 --out", dir)).isZero();
    assertThat(folder.summary()).containsEntry("env", "Acrobot-v1").containsEntry("steps", 5000);
    assertThat(folder.settings().orElseThrow().capacity()).isEqualTo(5000);
    assertThat(Files.readAllLines(folder.file(Table.EPISODES)))
        .startsWith(episodes.toArray(String[]::new))
        .allMatch(line -> line.split(",", -1).length == 5);
  }

  @Test
  void shardOfAnotherRunEndsTheCommandAndKeepsItsRows() throws Exception {
    var folder = new RunFolder(dir);
    folder.plan(Map.of("env", "CartPole-v1", "shards", 1), Settings.builder().steps(10).build());
    ReplayBuffer.builder(9).observation(Field.floats("other")).build().save(folder.shard(0));
    byte[] rows = Files.readAllBytes(folder.shard(0));
    assertThat(run("apex --resume --out", dir)).isEqualTo(1);
    assertThat(output.toString()).contains("does not fit the run: the buffer");
    assertThat(folder.shard(0)).hasBinaryContent(rows);
  }

  @Test
  void runWaitsForTheShardOfAKilledOneToSave() throws Exception {
    var folder = new RunFolder(dir);
    folder.plan(Map.of("env", "CartPole-v1", "shards", 1), Settings.builder().steps(10).build());
    var status = new FutureTask<>(() -> run("apex --resume --score-episodes 1 --out", dir));
    try (LockFile saving = LockFile.acquire(folder.shard(0), "shard")) {
      new Thread(status).start();
      while (!output.toString().contains("Waiting for") && !status.isDone()) {
        Thread.sleep(10);
      }
    }
    assertThat(status.get()).as(output::toString).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "apex --actors 0, --actors must be",
    "apex --shards -1, --shards must be",
    "apex --capacity 5, --capacity",
    "apex --shards 1 --storage disk, set --storage to heap",
    "apex --shards 1 --replay rank, set --replay to proportional",
    "apex --env Pong, Pong",
    "apex --resume, --resume needs",
    "apex --seed 1 learner, --seed cannot stand before learner",
    "apex shard --listen 127.0.0.2 --learner localhost:1, mutual TLS",
    "apex shard --key-store k.p12, --trust-store",
    "apex actor --first 3 --of 3, --first must be"
  })
  void aWrongCallIsNamed(String words, String message) {
    assertThat(run(words)).isEqualTo(2);
    assertThat(output.toString()).contains(message);
  }
}
