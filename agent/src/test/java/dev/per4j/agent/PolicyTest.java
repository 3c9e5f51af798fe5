package dev.per4j.agent;

import static dev.per4j.agent.Fixtures.gaussian;
import static dev.per4j.agent.Fixtures.randomBatch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.per4j.gym.Space;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyTest {
  private static final Space.Box BOUNDS =
      Space.box(
          new float[] {-1.2f, -0.07f, Float.NEGATIVE_INFINITY, -Float.MAX_VALUE, 2},
          new float[] {0.6f, 0.07f, 1, Float.MAX_VALUE, 2});
  private static final float[] OBSERVATIONS = gaussian(new Random(1), 20);

  @TempDir Path dir;

  @Test
  void scalingMapsBoundedValuesToTheUnitRangeAndLeavesTheRest() {
    Task task = Task.of(5, 1).withScaling(BOUNDS);
    Dqn agent = Dqn.builder(Fixtures.table(5, 1, 1, 10, 100, 1000, 10_000, 0), task).build();
    assertThat(agent.policy().actionValues(new float[] {0.6f, -0.07f, 1, 2, 2}))
        .containsExactly(new float[] {1 - 10 + 100 + 2000 + 20_000}, within(0.01f));
  }

  @Test
  void loadsFromInsideAJarAndFromAStream() throws IOException {
    Dqn agent = Dqn.builder(Networks.dense(5, List.of(8), 3, 1e-3, 1), Task.of(5, 3)).build();
    agent.save(dir.resolve("model.zip"));
    try (var jar = FileSystems.newFileSystem(dir.resolve("app.jar"), Map.of("create", "true"))) {
      Path inside = Files.copy(dir.resolve("model.zip"), jar.getPath("model.zip"));
      try (var in = Files.newInputStream(inside)) {
        assertThat(Networks.load(in).params()).isEqualTo(Networks.load(inside).params());
      }
      try (var in = Files.newInputStream(inside)) {
        for (Policy policy : List.of(Policy.load(inside), Policy.load(in))) {
          assertThat(policy.actionValues(OBSERVATIONS)).isEqualTo(agent.actionValues(OBSERVATIONS));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manyRowsAreEvaluatedInSlices(boolean general) {
    var network = Networks.dense(1, List.of(1 << 14), 2, 1e-3, 1);
    Policy policy = Dqn.builder(network, Task.of(1, 2)).generalEngine(general).build().policy();
    float[] observations = gaussian(new Random(1), 600);
    float[] values = policy.actionValues(observations);
    for (int row : new int[] {0, 254, 255, 256, 599}) {
      assertThat(Arrays.copyOfRange(values, 2 * row, 2 * row + 2))
          .containsExactly(policy.actionValues(new float[] {observations[row]}), within(1e-4f));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void convolutionsCountInFullAgainstTheLargestBatch(boolean general) {
    Task task = Task.of(Space.box(1, 16, 16), 2);
    var layers = List.of(new Convolution(1024, 1, 1));
    var network = Networks.convolutional(task, layers, List.of(), 2, 1e-3, 1);
    Dqn agent = Dqn.builder(network, task).generalEngine(general).build();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> agent.learn(randomBatch(256, 2, 1024)))
        .withMessageStartingWith("the batch size for this network must be");
  }

  @Test
  void filesPassBothWaysWithTheUpdatersState() throws IOException {
    var network = Networks.dense(5, List.of(8), 3, 1e-3, 1);
    Dqn agent = Dqn.builder(network, Task.of(5, 3)).build();
    agent.learn(randomBatch(5, 3, 8));
    agent.save(dir.resolve("ours.zip"));
    ModelSerializer.writeModel(network, dir.resolve("theirs.zip").toFile(), true);

    for (MultiLayerNetwork loaded :
        List.of(
            ModelSerializer.restoreMultiLayerNetwork(dir.resolve("ours.zip").toFile()),
            (MultiLayerNetwork) Networks.load(dir.resolve("theirs.zip")))) {
      assertThat(loaded.params().toFloatVector()).isEqualTo(agent.parameters());
      assertThat(loaded.updaterState().toFloatVector())
          .isEqualTo(network.updaterState().toFloatVector());
      assertThat(loaded.getIterationCount()).isEqualTo(1);
      assertThat(Dqn.builder(loaded, Task.of(5, 3)).build().engine()).isEqualTo("dense");
    }
    assertThat(Policy.load(dir.resolve("theirs.zip")).task()).isEqualTo(Task.of(5, 3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manyThreadsGetTheSameAnswersWhileTheAgentLearnsOn(boolean general) throws Exception {
    var network = Networks.dense(5, List.of(32, 32), 3, 0.1, 1);
    Dqn agent = Dqn.builder(network, Task.of(5, 3)).generalEngine(general).build();
    Policy policy = agent.policy();
    var calls = new ArrayList<Callable<Void>>();
    for (int thread = 0; thread < 6; thread++) {
      float[] observations = gaussian(new Random(thread), 5 * (thread + 1));
      float[] expected = agent.actionValues(observations);
      calls.add(
          () -> {
            for (int i = 0; i < (general ? 60 : 3000); i++) {
              assertThat(policy.actionValues(observations)).isEqualTo(expected);
            }
            return null;
          });
    }
    var threads = Executors.newFixedThreadPool(calls.size());
    var answers = calls.stream().map(threads::submit).toList();
    threads.shutdown();
    agent.learn(randomBatch(5, 3, 8));
    for (var answer : answers) {
      answer.get();
    }
  }
}
