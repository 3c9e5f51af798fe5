package dev.per4j.examples.train;

import static org.assertj.core.api.Assertions.assertThat;

import dev.per4j.agent.training.RunFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Timeout(600)
class ResumeTest {
  private static final String SETTINGS = "--seed 5 --hidden 16 --stop-when-solved false";

  @TempDir Path scratch;

  /** The steps are endless until the last leg, so no leg can finish before it is interrupted. */
  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "destroy() runs no shutdown hooks there")
  void runThatIsKilledAndTerminatedEndsAsIfNothingHadHappened() throws Exception {
    Path run = scratch.resolve("run");
    Path log = scratch.resolve("log");
    Process process = Call.start(log, "train --steps 1e9", SETTINGS, "--out", run);
    try {
      awaitLines(process, run.resolve("run.json"), 1);
      process.destroyForcibly().waitFor();

      process = Call.start(log, "train --resume --out", run);
      awaitLines(process, run.resolve("episodes.csv"), 60);
      process.destroy();
      process.waitFor();
      assertThat(log).content().contains("Stopped at step", "--resume");
      assertThat(run.resolve("summary.json")).doesNotExist();

      int saved = Files.readAllLines(run.resolve("episodes.csv")).size();
      process = Call.start(log, "train --resume --out", run);
      awaitLines(process, run.resolve("episodes.csv"), saved + 10);
      Call second = Call.of("train --resume --out", run);
      assertThat(second.status()).isEqualTo(1);
      assertThat(second.err()).contains("another process");
    } finally {
      process.destroyForcibly().waitFor();
    }

    var episodes = Files.readAllLines(run.resolve("episodes.csv"));
    long steps = Long.parseLong(episodes.get(episodes.size() - 2).split(",", -1)[1]) + 1500;
    assertThat(Call.of("train --resume --steps", steps, "--out", run).err()).isEmpty();
    Path whole = scratch.resolve("whole");
    assertThat(Call.of("train --steps", steps, SETTINGS, "--out", whole).err()).isEmpty();

    assertThat(run.resolve("episodes.csv")).hasSameBinaryContentAs(whole.resolve("episodes.csv"));
    assertThat(parameters(run)).isEqualTo(parameters(whole));
    assertThat((int) new RunFolder(run).summary().get("resumedAtStep")).isPositive();
    assertThat(run.toFile().list()).containsExactlyInAnyOrder(whole.toFile().list());
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "destroy() runs no shutdown hooks there")
  void comparisonThatIsTerminatedSaysHowToGoOn() throws Exception {
    Path runs = scratch.resolve("runs");
    Path log = scratch.resolve("log");
    Process process = Call.start(log, "compare --steps 1e9 --keep-going --jobs 1 --out", runs);
    try {
      awaitLines(process, runs.resolve("uniform-1/episodes.csv"), 2);
      process.destroy();
      process.waitFor();
    } finally {
      process.destroyForcibly().waitFor();
    }
    assertThat(log).content().containsOnlyOnce("--resume --out " + runs);
  }

  @Test
  void planOfFormatOneStillOpens() throws IOException {
    Files.writeString(
        scratch.resolve("run.json"),
        """
        {"formatVersion": 1, "env": "MountainCar-v0", "gym": null, "preset": "fast", "seed": 9,
         "settings": {"seed": 9, "steps": 300, "hidden": [8], "replay": "rank"}}
        """);
    assertThat(Call.of("train --resume --out", scratch).out())
        .contains("MountainCar-v0: preset fast, rank replay, seed 9", "after 300 steps");
  }

  @Test
  void folderOfAnotherFormatIsRefused() throws IOException {
    Files.writeString(scratch.resolve("run.json"), "{\"formatVersion\": 3}");
    Call call = Call.of("train --resume --out", scratch);
    assertThat(call.status()).isEqualTo(1);
    assertThat(call.err()).contains("format version 3");
  }

  private static void awaitLines(Process process, Path file, int lines) throws Exception {
    while (!Files.exists(file) || Files.readAllLines(file).size() < lines) {
      assertThat(process.isAlive()).isTrue();
      Thread.sleep(10);
    }
  }

  private static float[] parameters(Path run) throws IOException {
    return ModelSerializer.restoreMultiLayerNetwork(run.resolve("model.zip").toFile())
        .params()
        .toFloatVector();
  }
}
