#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The library's tags for types of number. An enum counts as its underlying type.</summary>
    internal static class Elements
    {
        public static uint TagOf(Type type) => type == typeof(Fixed) ? KEEL_TYPE_FIXED : Type.GetTypeCode(type) switch
        {
            TypeCode.Byte => KEEL_TYPE_U8,
            TypeCode.UInt16 => KEEL_TYPE_U16,
            TypeCode.UInt32 => KEEL_TYPE_U32,
            TypeCode.UInt64 => KEEL_TYPE_U64,
            TypeCode.Int32 => KEEL_TYPE_I32,
            TypeCode.Int64 => KEEL_TYPE_I64,
            TypeCode.Single => KEEL_TYPE_F32,
            TypeCode.Double => KEEL_TYPE_F64,
            _ => throw new NotSupportedException(
                $"Keel takes byte, ushort, uint, ulong, int, long, float, double and Fixed, but not {type.Name}."),
        };

        /// <summary>The library sees bools and dates as plain numbers, and would read a 2 into a bool.</summary>
        public static void CheckCells(ColumnType only, ColumnType cells)
        {
            if (only != 0 && only != cells)
            {
                throw new KeelException(KeelStatus.WrongType,
                    $"a {(only == ColumnType.Bool ? "bool" : "GameDate")} goes only with cells of the type {only}");
            }
        }
    }

    /// <summary>One type's tag, worked out once.</summary>
    internal static unsafe class Element<T> where T : unmanaged
    {
        /// <summary>The one type of cell that it suits, or zero for a number.</summary>
        public static readonly ColumnType Only =
            typeof(T) == typeof(bool) ? ColumnType.Bool : typeof(T) == typeof(GameDate) ? ColumnType.Date : 0;

        private static uint known;

        public static uint Tag => known != 0 ? known : known = Only switch
        {
            ColumnType.Bool => KEEL_TYPE_U8,
            ColumnType.Date => KEEL_TYPE_I64,
            _ => Elements.TagOf(typeof(T)),
        };

        /// <summary>Its tag, unless it does not suit those cells.</summary>
        public static uint TagFor(ColumnType cells)
        {
            Elements.CheckCells(Only, cells);
            return Tag;
        }

        public static KeelArray Describe(T* first, int count, ColumnType cells = 0) =>
            new KeelArray
            {
                struct_size = (uint)sizeof(KeelArray),
                element_type = TagFor(cells),
                data = first,
                count = (nuint)count,
            };
    }
}
