package dev.per4j.agent.internal.network;

import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.layers.feedforward.dense.DenseLayer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The temporary arrays of DL4J's layers: reused matrices, and one workspace a thread for the rest.
 */
public final class PassMemory extends LayerWorkspaceMgr {
  private static final String NAME = "per4j";
  private static final WorkspaceConfiguration GROWING =
      WorkspaceConfiguration.builder()
          .initialSize(0)
          .policyAllocation(AllocationPolicy.OVERALLOCATE)
          .overallocationLimit(0.05)
          .policyLearning(LearningPolicy.FIRST_LOOP)
          .policySpill(SpillPolicy.REALLOCATE)
          .build();

  private static final int MAX_KINDS = 200;
  private static final long SPARE_VALUES = 1 << 22;
  private static final boolean ON_CPU = Nd4j.getEnvironment().isCPU();

  private record Kind(DataType type, long rows, long columns, char order) {}

  private static final class Pool {
    final List<INDArray> arrays = new ArrayList<>();
    int taken;
  }

  private final Map<Kind, Pool> matrices = new HashMap<>();
  private long heldValues;
  private long valuesOfPass;
  private long valuesOfLargestPass;

  /** Makes the memory of one engine. */
  public PassMemory() {
    super(Set.of(), byType(type -> GROWING), byType(PassMemory::nameFor));
  }

  /** Recurrent layers open and close a workspace at each time step, so they need their own. */
  private static String nameFor(ArrayType type) {
    return switch (type) {
      case RNN_FF_LOOP_WORKING_MEM, RNN_BP_LOOP_WORKING_MEM -> NAME + "-loop";
      default -> NAME;
    };
  }

  private static <T> Map<ArrayType, T> byType(Function<ArrayType, T> value) {
    return Arrays.stream(ArrayType.values()).collect(Collectors.toMap(type -> type, value));
  }

  /** Starts a pass. Its arrays are gone when the result is closed. */
  public MemoryWorkspace open() {
    valuesOfLargestPass = Math.max(valuesOfLargestPass, valuesOfPass);
    valuesOfPass = 0;
    // Each new number of rows brings matrices of its own.
    if (matrices.size() > MAX_KINDS || heldValues > SPARE_VALUES + 2 * valuesOfLargestPass) {
      matrices.clear();
      heldValues = 0;
    }
    matrices.values().forEach(pool -> pool.taken = 0);
    return Nd4j.getWorkspaceManager().getAndActivateWorkspace(GROWING, NAME);
  }

  /** Returns a matrix that earlier passes used too: making one costs as much as a small product. */
  public INDArray matrix(DataType type, long rows, long columns, char order) {
    Pool pool = matrices.computeIfAbsent(new Kind(type, rows, columns, order), kind -> new Pool());
    if (pool.taken == pool.arrays.size()) {
      try (MemoryWorkspace outside = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
        pool.arrays.add(Nd4j.create(type, new long[] {rows, columns}, order));
      }
      heldValues += rows * columns;
    }
    valuesOfPass += rows * columns;
    return pool.arrays.get(pool.taken++);
  }

  /** ND4J multiplies into a column-major matrix, and copies the product if it was given another. */
  @Override
  public INDArray createUninitialized(ArrayType use, DataType type, long... shape) {
    return use == ArrayType.ACTIVATIONS && shape.length == 2
        ? matrix(type, shape[0], shape[1], 'f')
        : super.createUninitialized(use, type, shape);
  }

  @Override
  public INDArray createUninitialized(ArrayType use, DataType type, long[] shape, char order) {
    return use == ArrayType.ACTIVATION_GRAD && shape.length == 2
        ? matrix(type, shape[0], shape[1], order)
        : super.createUninitialized(use, type, shape, order);
  }

  /**
   * A dense layer hands its gradient down row-major. The layer below multiplies it by column-major
   * values, which ND4J does several times more slowly than if the orders agree.
   */
  INDArray alignGradient(@Nullable Layer receiver, INDArray gradient) {
    if (!(receiver instanceof DenseLayer)
        || gradient.rank() != 2
        || gradient.ordering() != 'c'
        || gradient.elementWiseStride() != 1
        || gradient.dataType() != DataType.FLOAT
        || !ON_CPU) {
      return gradient;
    }
    int rows = gradient.rows();
    int columns = gradient.columns();
    INDArray aligned = matrix(DataType.FLOAT, rows, columns, 'f');
    FloatBuffer from = gradient.data().asNioFloat();
    FloatBuffer to = aligned.data().asNioFloat();
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        to.put(column * rows + row, from.get(row * columns + column));
      }
    }
    return aligned;
  }
}
