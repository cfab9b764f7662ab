#nullable enable
using System;
using System.Globalization;
using System.Reflection;
using System.Runtime.InteropServices;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Fills your own unmanaged structs, such as ECS components, from many beings in one call. Each field of the struct
    /// is a number, an enum of numbers or a <see cref="Fixed"/>, and takes the value at the path in its
    /// <see cref="DataNameAttribute"/>, such as <c>Health.Max</c>, or else the aspect of its name. A uint also takes a
    /// reference, as its being's id.
    /// </summary>
    public sealed unsafe class BeingLayout<T> : NativeObject where T : unmanaged
    {
        /// <summary>Matches the struct's fields to those of a knowledge.</summary>
        /// <param name="knowledge">What to read.</param>
        /// <param name="optional">Whether a field that a being lacks is left as it is, and not refused.</param>
        public BeingLayout(Knowledge knowledge, bool optional = false)
            : base(Create(Calls.NotNull(knowledge, nameof(knowledge)), optional))
        {
        }

        /// <summary>Fills one struct for each being's id: all of them, or none.</summary>
        public void Read(ReadOnlySpan<uint> beings, Span<T> structs)
        {
            Calls.SameLength(beings.Length, structs.Length, nameof(structs));
            fixed (uint* ids = beings)
            fixed (T* first = structs)
            {
                Check(keel_layout_read(Handle, ids, (nuint)beings.Length, first, (nuint)sizeof(T)));
            }
        }

        private protected override int Destroy(ulong doomed) => keel_layout_destroy(doomed);

        private static ulong Create(Knowledge knowledge, bool optional)
        {
            FieldInfo[] fields = typeof(T)
                .GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
            KeelLayoutMember[] members = Array.ConvertAll(fields, field => new KeelLayoutMember
            {
                element_type = Elements.TagOf(field.FieldType),
                offset = OffsetOf(field),
                mode = optional ? KEEL_MEMBER_OPTIONAL : KEEL_MEMBER_REQUIRED,
                field = knowledge.TryFindField(DataNames.Of(field), out Field? found) ? found.Id
                    : optional ? 0u : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND),
            });
            ulong handle;
            fixed (KeelLayoutMember* first = members)
            {
                knowledge.Check(keel_layout_create(
                    knowledge.Handle, first, (nuint)members.Length, (nuint)sizeof(KeelLayoutMember), &handle));
            }
            return handle;
        }

        // Marshal.OffsetOf describes a marshalled copy, and under IL2CPP it ignores [FieldOffset]. So this sets the
        // lowest bit of the field in an empty struct, and looks where it lands.
        private static uint OffsetOf(FieldInfo field)
        {
            Type type = field.FieldType;
            var probe = new T[1];
            object boxed = probe[0];
            field.SetValue(boxed, type == typeof(Fixed) ? Fixed.FromBits(1)
                : type == typeof(float) ? BitConverter.Int32BitsToSingle(0x4000_0001)
                : type == typeof(double) ? BitConverter.Int64BitsToDouble(0x4000_0000_0000_0001)
                : type.IsEnum ? Enum.ToObject(type, 1)
                : Convert.ChangeType(1, type, CultureInfo.InvariantCulture));
            probe[0] = (T)boxed;
            return (uint)MemoryMarshal.AsBytes(probe.AsSpan()).IndexOf((byte)1);
        }
    }
}
