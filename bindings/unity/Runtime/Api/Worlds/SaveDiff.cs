#nullable enable
using System;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>Compares saves, to find the cause of a desync.</summary>
    public static unsafe class SaveDiff
    {
        /// <summary>
        /// Where two saves or replays first differ, such as <c>provinces.columns.gold[17]: 3 against 4</c>; null if
        /// they hold the same game.
        /// </summary>
        public static string? FindFirst(ReadOnlySpan<byte> left, ReadOnlySpan<byte> right)
        {
            fixed (byte* pinnedLeft = left, pinnedRight = right)
            {
                byte* one = pinnedLeft, other = pinnedRight;
                nuint oneSize = (nuint)left.Length, otherSize = (nuint)right.Length;
                string difference = Calls.Text(
                    (buffer, room, needed) => keel_save_diff(one, oneSize, other, otherSize, buffer, room, needed));
                return difference.Length > 0 ? difference : null;
            }
        }
    }
}
